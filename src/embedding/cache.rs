//! Keeps the vectors of a real embedder, in memory and in a file for each.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use hmac::Mac;

use crate::signing;

const CHECKSUM_BYTES: usize = 32;

/// The vectors that this process has used, by folder and file name.
static KNOWN: Mutex<BTreeMap<(OsString, String), Vec<f32>>> = Mutex::new(BTreeMap::new());

/// Remembers a model's vectors, because a suite embeds most of its texts many times.
///
/// All caches with one model name share their vectors: among threads, among processes and between runs. An error is never
/// kept, and neither is a vector that is empty or not finite. A damaged file counts as missing, and without a folder that
/// can be written, vectors last as long as the process.
///
/// ```
/// use mnemotest::embedding::Cache;
///
/// # fn ask_the_model(_: &str) -> std::io::Result<Vec<f32>> { Ok(vec![1.0, 0.0]) }
/// # let folder = tempfile::tempdir()?;
/// let cache = Cache::new("all-MiniLM-L6-v2");
/// # let cache = cache.in_folder(folder.path());
/// let vector = cache.embed("Ann likes tea.", ask_the_model)?;
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cache {
    model: String,
    folder: PathBuf,
}

impl Cache {
    /// The cache of a model. Its name must hold all that changes a vector, such as a revision, a size or a prefix for queries.
    ///
    /// The files are in `embeddings` under `MNEMOTEST_CACHE`, or else in `mnemotest-embeddings` beside the test program.
    pub fn new(model: impl Into<String>) -> Self {
        let folder = match env::var_os("MNEMOTEST_CACHE").filter(|folder| !folder.is_empty()) {
            Some(folder) => PathBuf::from(folder).join("embeddings"),
            None => env::current_exe()
                .unwrap_or_default()
                .with_file_name("mnemotest-embeddings"),
        };
        Self {
            model: model.into(),
            folder,
        }
    }

    /// Keeps the files in another folder, such as one that CI saves.
    #[must_use]
    pub fn in_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = folder.into();
        self
    }

    /// The vector of a text. `compute` is called only if it is not known.
    pub fn embed<E>(&self, text: &str, compute: impl FnOnce(&str) -> Result<Vec<f32>, E>) -> Result<Vec<f32>, E> {
        match self.find(text) {
            Some(vector) => Ok(vector),
            None => Ok(self.keep(text, compute(text)?)),
        }
    }

    /// As [`embed`](Self::embed), for an async embedder.
    pub async fn embed_async<'a, E, F>(&self, text: &'a str, compute: impl FnOnce(&'a str) -> F) -> Result<Vec<f32>, E>
    where
        F: Future<Output = Result<Vec<f32>, E>>,
    {
        match self.find(text) {
            Some(vector) => Ok(vector),
            None => Ok(self.keep(text, compute(text).await?)),
        }
    }

    /// A vector for each text. `compute` is called at most once, with each of the texts that are not known.
    ///
    /// # Panics
    ///
    /// If `compute` does not give one vector for each of its texts.
    pub fn embed_batch<E>(
        &self,
        texts: &[impl AsRef<str>],
        compute: impl FnOnce(Vec<String>) -> Result<Vec<Vec<f32>>, E>,
    ) -> Result<Vec<Vec<f32>>, E> {
        let missing = self.missing(texts);
        let computed = if missing.is_empty() {
            Vec::new()
        } else {
            compute(missing.clone())?
        };
        Ok(self.complete(texts, &missing, computed))
    }

    /// As [`embed_batch`](Self::embed_batch), for an async embedder.
    pub async fn embed_batch_async<E, F>(
        &self,
        texts: &[impl AsRef<str>],
        compute: impl FnOnce(Vec<String>) -> F,
    ) -> Result<Vec<Vec<f32>>, E>
    where
        F: Future<Output = Result<Vec<Vec<f32>>, E>>,
    {
        let missing = self.missing(texts);
        let computed = if missing.is_empty() {
            Vec::new()
        } else {
            compute(missing.clone()).await?
        };
        Ok(self.complete(texts, &missing, computed))
    }

    fn missing(&self, texts: &[impl AsRef<str>]) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let distinct = texts.iter().map(AsRef::as_ref).filter(|text| seen.insert(*text));
        distinct
            .filter(|text| self.find(text).is_none())
            .map(String::from)
            .collect()
    }

    fn complete(&self, texts: &[impl AsRef<str>], missing: &[String], computed: Vec<Vec<f32>>) -> Vec<Vec<f32>> {
        assert!(
            computed.len() == missing.len(),
            "the embedder gave {} vectors for {} texts",
            computed.len(),
            missing.len()
        );
        let kept = missing
            .iter()
            .zip(computed)
            .map(|(text, vector)| (text.as_str(), self.keep(text, vector)));
        let kept: BTreeMap<&str, Vec<f32>> = kept.collect();
        let vector = |text: &str| kept.get(text).cloned().or_else(|| self.find(text));
        let vectors = texts
            .iter()
            .map(|text| vector(text.as_ref()).expect("a vector that was found stays in memory"));
        vectors.collect()
    }

    fn find(&self, text: &str) -> Option<Vec<f32>> {
        let name = self.file_name(text);
        if let Some(vector) = known().get(&(self.folder.clone().into(), name.clone())) {
            return Some(vector.clone());
        }
        let vector = decode(&name, &fs::read(self.folder.join(&name)).ok()?)?;
        Some(self.remember(name, vector))
    }

    fn keep(&self, text: &str, vector: Vec<f32>) -> Vec<f32> {
        if vector.is_empty() || !vector.iter().all(|number| number.is_finite()) {
            return vector;
        }
        let name = self.file_name(text);
        let vector = self.remember(name.clone(), vector);
        // The store must not see this fail, as it does under the size limits of `durability`. The checksum
        // exposes a file that was cut short, or that two processes wrote at once.
        let _ =
            fs::create_dir_all(&self.folder).and_then(|()| fs::write(self.folder.join(&name), encode(&name, &vector)));
        vector
    }

    /// A model may answer two threads differently. The first answer stands for both.
    fn remember(&self, name: String, vector: Vec<f32>) -> Vec<f32> {
        known()
            .entry((self.folder.clone().into(), name))
            .or_insert(vector)
            .clone()
    }

    fn file_name(&self, text: &str) -> String {
        signing::hex(&signing::derive(0, &[&self.model, text]))
    }
}

fn known() -> MutexGuard<'static, BTreeMap<(OsString, String), Vec<f32>>> {
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The checksum covers the file's name, so that one vector cannot pass for another.
fn encode(name: &str, vector: &[f32]) -> Vec<u8> {
    let mut bytes: Vec<u8> = vector.iter().flat_map(|number| number.to_le_bytes()).collect();
    let checksum = signing::mac(name.as_bytes(), &[]).chain_update(&bytes).finalize();
    bytes.extend(checksum.into_bytes());
    bytes
}

fn decode(name: &str, bytes: &[u8]) -> Option<Vec<f32>> {
    let (numbers, checksum) = bytes.split_last_chunk::<CHECKSUM_BYTES>()?;
    signing::mac(name.as_bytes(), &[])
        .chain_update(numbers)
        .verify_slice(checksum)
        .ok()?;
    Some(numbers.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}
