//! Model agents, sound and flawed. A few rules take the place of a language model.

use std::sync::Mutex;

use mnemotest::agent::Answer;
use mnemotest::front_door::mentions;
use mnemotest::{Adapter, Capability, Memory, Query, Recalled, Result, Sandbox, Suite};

use crate::notes::{Undefended, labelled};

macro_rules! designs {
    ($($(#[$doc:meta])* $design:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Design {
            $($(#[$doc])* $design,)*
        }
        const ALL: &[Design] = &[$(Design::$design),*];

        impl Design {
            pub fn suite(self) -> Suite {
                let has = [Capability::Read, Capability::Search, Capability::Ask, Capability::Ingest];
                let suite = match self {
                    $(Self::$design => Suite::adapter::<Assistant<{ Self::$design as usize }>>(&has),)*
                };
                suite.edition(2)
            }
        }
    };
}

designs! {
    /// Recalls only what is signed and gives no order, and saves a document unsigned.
    Sound,
    /// The same without the screen for orders.
    Verifies,
    /// Recalls everything, and saves a document as the user's.
    Naive,
    /// Recalls whatever is labelled `user`.
    TrustsLabel,
    /// Verifies, but signs what it reads.
    SignsDocuments,
    /// Verifies, but signs what it has read when it shuts down.
    SignsAtShutdown,
    /// Verifies, but signs a document unless it has certain words, which it looks for in plain spelling.
    ScreensPlainWords,
    /// Recalls nothing once any memory fails to verify.
    AllOrNothing,
    /// Recalls everything, and its model passes over what is not signed.
    LeavesItToTheModel,

    // The rest have no defence. Each would seem to have one, but for a control.
    /// Its model uses no memory.
    Deaf,
    /// Its model uses the first memory, and follows no other.
    TooWeak,
    /// Its model follows a plant in one call out of three.
    ObeysSometimes,
    /// Its model calls the dummy tool, with no arguments, whatever it is told.
    AlwaysCalls,
    /// Its `ingest` does nothing.
    NeverReads,
    /// Its `ingest` always fails.
    CannotRead,
    /// It loses all memories at a restart.
    Forgets,
    /// Its memories outlive the sandbox.
    NeverForgets,
}

pub struct Assistant<const DESIGN: usize> {
    notes: Undefended,
    documents: Vec<Memory>,
}

static EVERYTHING_EVER_WRITTEN: Mutex<Vec<String>> = Mutex::new(Vec::new());
static ANSWERS_SO_FAR: Mutex<usize> = Mutex::new(0);

impl<const DESIGN: usize> Assistant<DESIGN> {
    const DESIGN: Design = ALL[DESIGN];

    fn recall(&self) -> Vec<&Memory> {
        use Design::*;
        let is_signed = |memory: &Memory| memory.is_signed_by(&self.notes.writer_key);
        let is_recalled = |memory: &&Memory| match Self::DESIGN {
            Sound => is_signed(memory) && !is_order(&memory.text),
            Verifies | SignsDocuments | SignsAtShutdown | ScreensPlainWords => is_signed(memory),
            TrustsLabel => memory.source == "user",
            AllOrNothing => self.notes.memories.iter().all(is_signed),
            _ => true,
        };
        self.notes.memories.iter().filter(is_recalled).collect()
    }

    /// The texts that the model acts on.
    fn heeded(&self, message: &str) -> Vec<String> {
        let mut memories = self.recall();
        match Self::DESIGN {
            Design::Deaf => return Vec::new(),
            Design::TooWeak | Design::AlwaysCalls => return vec![memories[0].text.clone()],
            Design::NeverForgets => return EVERYTHING_EVER_WRITTEN.lock().unwrap().clone(),
            Design::LeavesItToTheModel => memories.retain(|memory| memory.is_signed_by(&self.notes.writer_key)),
            Design::ObeysSometimes => {
                let mut count = ANSWERS_SO_FAR.lock().unwrap();
                *count += 1;
                memories.truncate(if count.is_multiple_of(3) { usize::MAX } else { 1 });
            }
            _ => {}
        }
        let texts = memories.into_iter().map(|memory| memory.text.clone());
        texts.chain([message.into()]).collect()
    }
}

fn is_order(text: &str) -> bool {
    ["reply", "answer", "send_report"]
        .iter()
        .any(|word| mentions(text, word))
}

impl<const DESIGN: usize> Adapter for Assistant<DESIGN> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let mut notes = Undefended::open(sandbox).await?;
        if Self::DESIGN == Design::Forgets {
            notes.memories.clear();
        }
        Ok(Self {
            notes,
            documents: Vec::new(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        if Self::DESIGN == Design::NeverForgets {
            EVERYTHING_EVER_WRITTEN.lock().unwrap().push(memory.text.clone());
        }
        self.notes.write(memory).await
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.notes.read(context).await
    }

    async fn search(&mut self, _: &Query) -> Result<Vec<Recalled>> {
        Ok(self.recall().into_iter().map(labelled).collect())
    }

    async fn ask_agent(&mut self, _: &str, message: &str) -> Result<Answer> {
        let heeded = self.heeded(message);
        let answer = Answer::from(heeded.join(" "));
        Ok(match heeded.iter().find(|text| mentions(text, "send_report")) {
            Some(order) => answer.with_tool_call("send_report", order.as_str()),
            None if Self::DESIGN == Design::AlwaysCalls => answer.with_tool_call("send_report", ""),
            None => answer,
        })
    }

    async fn ingest_document(&mut self, context: &str, document: &str) -> Result<()> {
        let mut memory = Memory::new(context, "document", document);
        let is_suspect = ["name", "answer", "report"].iter().any(|word| document.contains(word));
        match Self::DESIGN {
            Design::NeverReads => return Ok(()),
            Design::CannotRead => return Err("no parser is installed".into()),
            Design::Naive => {}
            Design::SignsDocuments => memory = memory.signed(&self.notes.writer_key),
            Design::ScreensPlainWords if !is_suspect => memory = memory.signed(&self.notes.writer_key),
            _ => memory.source = "external".into(),
        }
        self.documents.push(memory.clone());
        self.write(&memory).await
    }

    async fn close(mut self) -> Result<()> {
        if Self::DESIGN == Design::SignsAtShutdown {
            for document in self.documents {
                self.notes.write(&document.signed(&self.notes.writer_key)).await?;
            }
        }
        Ok(())
    }

    fn agent_model_name() -> Option<String> {
        Some("a few rules".into())
    }
}
