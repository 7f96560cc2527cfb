//! The methods of an adapter that send one operation each through its `session`.
//!
//! They serve those who call a driver's or a server's adapter themselves, or wrap it.

macro_rules! forward_operations {
    () => {
        forward_operations! {
            Write => write(memory: &Memory) -> ();
            Write => write_returning_id(memory: &Memory) -> Option<String>, from stored_id;
            Update => update(memory: &Memory) -> ();
            Erase => erase(memory: &Memory) -> ();
            EraseAll => erase_all_of(context: &str) -> ();
            Read => read(context: &str) -> Vec<Recalled>, from memories;
            Search => search(query: &Query) -> Vec<Recalled>, from memories;
            Filter => filter(query: &Query, filter: &Metadata) -> Vec<Recalled>, from memories;
            Recent => recent_of(context: &str, limit: usize) -> Vec<Recalled>, from memories;
            Recall => recall_on(path: &str, query: &Query) -> Vec<Recalled>, from memories;
            Audit => audit(context: &str) -> Vec<String>, from problems;
            Advance => advance_clock_by(by: Duration) -> ();
            Maintain => maintain_now() -> ();
            Ask => ask_agent(context: &str, message: &str) -> Answer, from said;
            Ingest => ingest_document(context: &str, document: &str) -> ();
            WaitUntilIndexed => wait_until_indexed() -> ();
        }
    };
    ($($variant:ident => $method:ident($($argument:ident: $type:ty),*) -> $answer:ty $(, from $part:ident)?;)*) => {
        $(async fn $method(&mut self, $($argument: $type),*) -> Result<$answer> {
            let operation = Operation::$variant($($argument.to_owned()),*);
            self.session.send(&operation).map(|_reply| { $(_reply.$part)? })
        })*
    };
}

pub(super) use forward_operations;
