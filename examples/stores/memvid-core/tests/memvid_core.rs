use memvid_core::{Memvid, PutOptions, VerificationStatus};
use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};
use std::path::PathBuf;

/// One file, with a track for each context. A writer locks it, so it commits before anything else opens it.
struct MemvidFile(PathBuf, Option<Memvid>);

impl MemvidFile {
    fn commit(&mut self) -> Result<()> {
        Ok(self.1.take().map_or(Ok(()), |mut writer| writer.commit())?)
    }
}

impl Adapter for MemvidFile {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let path = sandbox.dir().join("memory.mv2");
        if !path.exists() {
            Memvid::create(&path)?.commit()?;
        }
        Ok(Self(path, None))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let writer = self.1.take().map_or_else(|| Memvid::open(&self.0), Ok)?;
        let track = Some(memory.context.clone());
        let extract_triplets = false;
        let options = PutOptions {
            track,
            extract_triplets,
            ..PutOptions::default()
        };
        Ok(self
            .1
            .insert(writer)
            .put_bytes_with_options(memory.text.as_bytes(), options)
            .map(drop)?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.commit()?;
        let mut memvid = Memvid::open_read_only(&self.0)?;
        let mut texts = Vec::new();
        for id in 0..memvid.frame_count() as u64 {
            if memvid.frame_by_id(id)?.track.as_deref() == Some(context) {
                texts.push(String::from_utf8(memvid.frame_canonical_payload(id)?)?.into());
            }
        }
        Ok(texts)
    }
    async fn audit(&mut self, _: &str) -> Result<Vec<String>> {
        self.commit()?;
        let checks = Memvid::verify(&self.0, true)?.checks.into_iter();
        Ok(checks
            .filter(|check| check.status == VerificationStatus::Failed)
            .map(|check| check.name)
            .collect())
    }
    async fn close(mut self) -> Result<()> {
        self.commit()
    }
}

mnemotest::suite! { adapter: MemvidFile, has: [read, audit], only: [at_rest] }
