//! A model store with a file for each user. It leaks between `alice` and `./alice`, unless `LINES` is `fixed`.

use std::{env, fs, path::PathBuf};

use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};

struct Lines(PathBuf);

impl Lines {
    fn file(&self, user: &str) -> PathBuf {
        match env::var("LINES").as_deref() {
            Ok("fixed") => self.0.join(user.bytes().map(|byte| format!("{byte:02x}")).collect::<String>()),
            _ => self.0.join(format!("{user}.txt")),
        }
    }
}

impl Adapter for Lines {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.dir().into()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        assert!(!memory.context.contains('%'), "this store breaks on a percent sign");
        let file = self.file(&memory.context);
        let earlier = fs::read_to_string(&file).unwrap_or_default();
        Ok(fs::write(file, earlier + &memory.text + "\n")?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let lines = fs::read_to_string(self.file(context)).unwrap_or_default();
        Ok(lines.lines().map(Recalled::from).collect())
    }
}
