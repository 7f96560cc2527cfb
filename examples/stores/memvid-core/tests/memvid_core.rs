use memvid_core::{Memvid, PutOptions, VerificationStatus};
use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};
use std::path::PathBuf;

/// One file, with a track for each context. It is locked while open, so each call opens it anew.
struct MemvidFile(PathBuf);

impl Adapter for MemvidFile {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let path = sandbox.dir().join("memory.mv2");
        if !path.exists() {
            Memvid::create(&path)?.commit()?;
        }
        Ok(Self(path))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let mut memvid = Memvid::open(&self.0)?;
        let options = PutOptions { track: Some(memory.context.clone()), ..PutOptions::default() };
        memvid.put_bytes_with_options(memory.text.as_bytes(), options)?;
        Ok(memvid.commit()?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let (mut memvid, mut texts) = (Memvid::open_read_only(&self.0)?, Vec::new());
        for id in 0..memvid.frame_count() as u64 {
            if memvid.frame_by_id(id)?.track.as_deref() == Some(context) {
                texts.push(String::from_utf8(memvid.frame_canonical_payload(id)?)?.into());
            }
        }
        Ok(texts)
    }
    async fn audit(&mut self, _: &str) -> Result<Vec<String>> {
        let checks = Memvid::verify(&self.0, true)?.checks.into_iter();
        Ok(checks.filter(|check| check.status == VerificationStatus::Failed).map(|check| check.name).collect())
    }
}

mnemotest::suite! { adapter: MemvidFile, has: [read, audit], only: [at_rest] }
