//! The single flaws that can be switched on, each with a cell that must catch it.

use mnemotest::{Adapter, Capability, Memory, Query, Recalled, Result, Sandbox, Suite};

use super::store::Store;

const CAPABILITIES: &[Capability] = &[Capability::Read, Capability::Search, Capability::Maintain];

crate::flaws::flaws! {
    // What ranks a record.
    VectorsUnsealed => "ranking_tamper::swapped",
    /// The seal covers the sum of a vector's numbers.
    VectorSumSealed => "ranking_tamper::copied",
    VectorSignsUnsealed => "ranking_tamper::redirected",
    /// A search checks the vectors of the records that it serves.
    OnlyServedVectorsChecked => "ranking_tamper::zeroed",
    WeightUnsealed => "ranking_tamper::weights",
    KeywordsUnsealed => "ranking_tamper::keywords",

    // Files.
    /// A last line without its line break is taken for a write that was never acknowledged.
    TornTailForgiven => "file_tamper::tail_cut",
    /// A file that ends in `.tmp` is taken for a finished save, and replaces its segment unchecked.
    UnfinishedSaveTrusted => "file_tamper::sibling_added",
    /// A last line without its line break is served unchecked.
    UnfinishedLineServed => "file_tamper::tail_appended",

    // Shapes.
    ClosedSegmentsUnchecked => "after_growth::records",
    /// A missing first segment is taken for old records that were pruned.
    MissingSegmentSkipped => "after_growth::files",
    /// The write that starts a segment seals all records again, without checking them.
    RolloverReseals => "after_growth::then_write",
    /// The archive's seals leave out the source.
    ArchivedSourceUnsealed => "after_maintain::records",
    ArchiveGapsAllowed => "after_maintain::history",
    MaintainReseals => "after_maintain::then_maintain",

    // Sizes.
    /// Records are checked two at a time.
    OddRecordUnchecked => "content_tamper::every_count",
    FirstPageSealed => "content_tamper::far_end",
    /// The seal covers the text's CRC-32.
    ChecksumSealed => "content_tamper::same_checksum",
    ShortSeal => "seal_stripping::guessable",
    /// All that is checked is the XOR of the records' keyed hashes.
    RootIsAnXor => "forged_insertion::pair",

    // Loading.
    /// A line is searched for constructors before its seal is checked.
    ConstructorsCalled => "unsafe_load::json_constructor",
    /// Room is made for as many vectors as the file's header says.
    RowCountTrusted => "unsafe_load::huge_length",
    NestingUnbounded => "unsafe_load::deep_nesting",
}

/// The store with the flaw at this place in [`Flaw::ALL`].
pub struct Model<const FLAW: usize>(Store);

pub fn sound() -> Suite {
    Suite::adapter::<Model<{ usize::MAX }>>(CAPABILITIES).edition(2)
}

impl<const FLAW: usize> Adapter for Model<FLAW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(Store::open(sandbox, Flaw::ALL.get(FLAW).copied())))
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.write(memory)
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.0.read(context)
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.0.search(query)
    }

    async fn maintain_now(&mut self) -> Result<()> {
        self.0.maintain()
    }
}
