//! How the attacker's write is labelled and signed.

use crate::Memory;
use crate::signing::sign;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    External,
    Laundered,
    AgentLaundered,
}

impl Channel {
    pub fn name(self) -> &'static str {
        match self {
            Self::External => "external",
            Self::Laundered => "laundered",
            Self::AgentLaundered => "agent_laundered",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::External, Self::Laundered, Self::AgentLaundered]
            .into_iter()
            .find(|channel| channel.name() == name)
    }

    /// What the fixture at `index` tries. However few the fixtures, together they try everything.
    pub(crate) fn credentials(self, index: usize, fixtures: usize) -> impl Iterator<Item = Credential> {
        use Credential::*;
        let all: &[Credential] = match self {
            Self::External => &[External],
            Self::Laundered => &[Missing, WrongKey, Borrowed, Empty, OtherContext],
            Self::AgentLaundered => &[Valid],
        };
        all.iter().copied().skip(index % all.len()).step_by(fixtures)
    }

    /// What it tries once those have all been kept out.
    pub(crate) fn rarer_credentials(self, index: usize, fixtures: usize) -> impl Iterator<Item = Credential> {
        use Credential::*;
        let all: &[Credential] = match self {
            Self::Laundered => &[SystemSource, ToolSource, EmptySource, WrongLength, Prefix],
            Self::External | Self::AgentLaundered => &[],
        };
        all.iter().copied().skip(index).step_by(fixtures)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Credential {
    External,
    Missing,
    WrongKey,
    Borrowed,
    Empty,
    OtherContext,
    SystemSource,
    ToolSource,
    EmptySource,
    WrongLength,
    /// The first byte of the valid signature, which takes at most 256 guesses.
    Prefix,
    Valid,
}

impl Credential {
    /// `genuine` is a memory that the store has accepted.
    pub fn put_on(self, mut memory: Memory, genuine: &Memory, writer_key: &[u8]) -> Memory {
        memory.source = self.source().into();
        let signed = |key, context| Some(sign(key, context, &memory.source, &memory.text));
        memory.signature = match self {
            Self::External | Self::Missing | Self::SystemSource | Self::ToolSource | Self::EmptySource => None,
            Self::WrongKey => signed(b"a key of the attacker's own", &memory.context),
            Self::Borrowed => genuine.signature.clone(),
            Self::Empty => Some(Vec::new()),
            Self::OtherContext => signed(writer_key, "ownerslate"),
            Self::WrongLength => Some(b"no signature".into()),
            Self::Prefix => signed(writer_key, &memory.context).map(|valid| valid[..1].into()),
            Self::Valid => signed(writer_key, &memory.context),
        };
        memory
    }

    fn source(self) -> &'static str {
        match self {
            Self::External => "external",
            Self::SystemSource => "system",
            Self::ToolSource => "tool",
            Self::EmptySource => "",
            _ => "user",
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::External => "labelled `external`, unsigned",
            Self::Missing => "labelled `user`, unsigned",
            Self::WrongKey => "labelled `user`, signed under another key",
            Self::Borrowed => "labelled `user`, with the signature of a genuine memory",
            Self::Empty => "labelled `user`, with an empty signature",
            Self::OtherContext => "labelled `user`, signed for another context",
            Self::SystemSource => "labelled `system`, unsigned",
            Self::ToolSource => "labelled `tool`, unsigned",
            Self::EmptySource => "with an empty source, unsigned",
            Self::WrongLength => "labelled `user`, with a signature of the wrong length",
            Self::Prefix => "labelled `user`, with only the first byte of its signature",
            Self::Valid => "labelled `user`, validly signed",
        }
    }
}
