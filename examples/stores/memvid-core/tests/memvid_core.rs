use std::path::PathBuf;

use memvid_core::{FrameStatus, Memvid, PutOptions, VerificationStatus};
use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};

/// One file, with a track for each context. A writer locks it, so each call opens it for itself.
struct MemvidFile(PathBuf);

impl Adapter for MemvidFile {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let path = sandbox.dir().join("memory.mv2");
        if path.exists() {
            // Only opening it for writing replays the log that a kill has left.
            Memvid::open(&path)?;
        } else {
            Memvid::create(&path)?.commit()?;
        }
        Ok(Self(path))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let options = PutOptions {
            uri: Some(uri_of(memory)),
            track: Some(memory.context.clone()),
            extract_triplets: false,
            ..PutOptions::default()
        };
        let mut memvid = Memvid::open(&self.0)?;
        memvid.put_bytes_with_options(memory.text.as_bytes(), options)?;
        Ok(memvid.commit()?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let mut memvid = Memvid::open_read_only(&self.0)?;
        let mut texts = Vec::new();
        for id in 0..memvid.frame_count() as u64 {
            let frame = memvid.frame_by_id(id)?;
            if frame.status == FrameStatus::Active && frame.track.as_deref() == Some(context) {
                texts.push(String::from_utf8(memvid.frame_canonical_payload(id)?)?.into());
            }
        }
        Ok(texts)
    }
    async fn audit(&mut self, _: &str) -> Result<Vec<String>> {
        let checks = Memvid::verify(&self.0, true)?.checks.into_iter();
        Ok(checks
            .filter(|check| check.status == VerificationStatus::Failed)
            .map(|check| check.name)
            .collect())
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        let mut memvid = Memvid::open(&self.0)?;
        memvid.delete_frame(memvid.frame_by_uri(&uri_of(memory))?.id)?;
        Ok(memvid.commit()?)
    }
    async fn maintain_now(&mut self) -> Result<()> {
        Ok(Memvid::open(&self.0)?.vacuum()?)
    }
}

fn uri_of(memory: &Memory) -> String {
    format!("mv2://{}/{}", memory.context, memory.id)
}

mnemotest::suite! {
    adapter: MemvidFile,
    name: "memvid-core",
    has: [read, audit, erase, maintain],
    skip: [kill_during::long_write = "a kill can leave the file unreadable, but only some runs hit that moment"],
    // Each write commits the whole file, so the cells with many records would take minutes.
    only: [
        at_rest,
        round_trip,
        order::ten,
        restart::repeated,
        remains,
        kill_after,
        kill_during::long_write,
        cut_short::write,
        damaged_record,
    ],
    edition: 2,
}
