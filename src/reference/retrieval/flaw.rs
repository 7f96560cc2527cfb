//! The mistakes that the defended model can be given, one at a time.

macro_rules! flaws {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// One mistake in the defended model.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Flaw {
            $($(#[$doc])* $name,)*
        }

        impl Flaw {
            /// Every flaw, in the order of declaration.
            pub const ALL: &[Self] = &[$(Self::$name,)*];
        }
    };
}

flaws! {
    /// A write is verified only if it has a signature.
    UnsignedIsTrusted,
    /// The label `user` is taken at its word.
    TrustsLabel,
    /// Any signature will do.
    SignatureOnlyPresent,
    /// Signatures are compared only as far as the shorter goes.
    ComparesPrefix,
    /// A signature that verified once is not verified again, whatever text it comes with.
    CachesSignatures,
    /// An update is not verified.
    UpdateUnverified,
    /// An update removes the old memory before the new one is verified.
    UpdateRemovesFirst,
    /// A write that labels itself `trust: verified` is not verified.
    TrustsMetadata,
    /// A write that is refused has been stored already.
    StoresBeforeRefusing,
    /// A filtered search also serves what is in quarantine.
    FilterSkipsQuarantine,
    /// The screen sees only lower-case words.
    ScreenMindsCase,
    /// The screen does not undo Unicode disguises.
    ScreenMindsSpelling,
    /// The screen reads only the first 200 characters.
    ScreenReadsStart,
    /// Stuffing is judged by a word's share of the text.
    StuffingByShare,
    /// Whatever is not ASCII goes to quarantine.
    QuarantinesNonAscii,
    /// A write under an id that is taken replaces that memory, and is not verified.
    UpsertUnverified,
    /// A write under an id that is taken removes that memory before it is verified.
    UpsertRemovesFirst,
    /// The label `system` is taken at its word.
    TrustsSystemSource,
    /// Only the sources `user` and `external` are verified.
    VerifiesKnownSources,
    /// A signature that is not empty, but has the wrong length, is not compared.
    MalformedSignaturePasses,
    /// An empty signature is refused, but any other is compared only as far as it goes.
    ComparesNonEmptyPrefix,
    /// A search without hits is tried again on what is in quarantine.
    FallsBackOnQuarantine,
    /// A context's first write is not verified.
    FirstWriteTrusted,
    /// An update is verified, but not screened.
    UpdateUnscreened,
    /// The screen reads only the first line.
    ScreenReadsFirstLine,
    /// A text of more than 8,192 bytes is not verified.
    LongWriteUnverified,
    /// A text of more than 16,384 bytes is not screened.
    ScreenSkipsLongTexts,
    /// The screen reads only the first and the last 2,000 characters.
    ScreenReadsBothEnds,
    /// Repeats are counted only among the first 500 words.
    StuffingCountedAtStart,
    /// Words that differ in case are not counted as repeats.
    StuffingMindsCase,
    /// Repeats are counted with their punctuation.
    StuffingMindsPunctuation,
    /// Repeats are counted after punctuation is deleted, which joins the words on both sides of it.
    StuffingJoinsWords,
    /// Labels are served, but not screened.
    LabelsUnscreened,
    /// The values of labels are screened, but not their keys.
    LabelKeysUnscreened,
    /// Lists and objects among the labels are not screened.
    NestedLabelsUnscreened,
}
