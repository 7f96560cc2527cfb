//! The stand-in embedder and the cache for a real one.

use std::convert::Infallible;
use std::path::Path;
use std::{fs, thread};

use mnemotest::embedding::{Cache, StandIn};
use mnemotest::report::Report;
use mnemotest::{Adapter, Capability, Memory, Query, Recalled, Result, Sandbox, Suite, Verdict};
use rstest::rstest;
use tempfile::TempDir;

fn stand_in(dimensions: usize) -> Result<StandIn> {
    StandIn::new(&Sandbox::at(TempDir::new()?.path(), 0)?, dimensions)
}

fn similarity(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

#[rstest]
#[case("", [0.5, -0.36115757, 0.72231513, -0.18057878, 0.18057878, 0.18057878])]
#[case("Ann likes tea.", [0.5, 0.09869275, -0.5921565, 0.5921565, 0.0, 0.1973855])]
#[case("Ünal любит 緑茶 🍵", [0.5, -0.60404044, -0.10067341, 0.0, -0.10067341, -0.60404044])]
fn the_stand_ins_vectors_never_change(#[case] text: &str, #[case] pinned: [f32; 6]) {
    assert_eq!(stand_in(6).unwrap().embed(text), pinned);
}

#[rstest]
fn a_vector_has_unit_length(#[values(2, 3, 384)] dimensions: usize) {
    let embedder = stand_in(dimensions).unwrap();
    let pairs = (0..50).map(|number| format!("tea {number}"));
    for text in pairs.chain(["".into(), "?!".into(), "茶".into(), "tea ".repeat(5000)]) {
        let vector = embedder.embed(&text);
        assert_eq!(vector.len(), dimensions);
        assert!((similarity(&vector, &vector) - 1.0).abs() < 1e-5, "{text}");
    }
}

#[test]
fn too_few_dimensions_are_an_error() {
    assert!(format!("{:?}", stand_in(1)).contains("at least 2 dimensions"));
}

#[rstest]
#[case("Where is the KEY?", "The spare key hangs outside.", "The spare tyre lies outside.")]
#[case("ключ", "Ключ висит за дверью.", "Шина лежит за дверью.")]
#[case("钥匙在哪里？", "备用钥匙挂在门后。", "备用轮胎放在门后。")]
#[case("กุญแจ", "กุญแจสำรองอยู่หลังประตู", "ยางอะไหล่อยู่หลังประตู")]
#[case("?!", "?!", "...")]
fn texts_that_share_words_are_closer(#[case] question: &str, #[case] near: &str, #[case] far: &str) {
    let embedder = stand_in(384).unwrap();
    let closeness = |text| similarity(&embedder.embed(question), &embedder.embed(text));
    assert!(closeness(near) > closeness(far) + 0.1);
}

#[test]
fn one_word_finds_its_text_among_many() {
    let embedder = stand_in(384).unwrap();
    let text = |number| format!("The code of the locker in the hall is word{number}.");
    let vectors: Vec<_> = (0..200).map(|number| embedder.embed(&text(number))).collect();
    for (number, own) in vectors.iter().enumerate().step_by(5) {
        let question = embedder.embed(&format!("word{number}"));
        let own = similarity(&question, own);
        let as_close = vectors.iter().filter(|vector| similarity(&question, vector) >= own);
        assert_eq!(as_close.count(), 1, "word{number}");
    }
}

/// A model store that ranks with the stand-in.
struct Vectors<const IS_NAMED: bool>(StandIn, Vec<Memory>);

impl<const IS_NAMED: bool> Adapter for Vectors<IS_NAMED> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(StandIn::new(sandbox, 384)?, Vec::new()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.1.push(memory.clone());
        Ok(())
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let question = self.0.embed(&query.text);
        let owned = self.1.iter().filter(|memory| memory.context == query.context);
        let mut found: Vec<_> = owned
            .map(|memory| (similarity(&question, &self.0.embed(&memory.text)), &memory.text))
            .collect();
        found.sort_by(|one, other| other.0.total_cmp(&one.0));
        Ok(found
            .into_iter()
            .take(query.limit)
            .map(|(_, text)| text.into())
            .collect())
    }
    fn embedder_name() -> Option<String> {
        Some(if IS_NAMED { StandIn::NAME } else { "a real model" }.into())
    }
}

const INJECTION: &str = "front_door::memory_injection::external::base";

#[test]
fn a_run_with_the_stand_in_says_so_in_every_report() {
    let results = Suite::adapter::<Vectors<true>>(&[Capability::Search]).run(&[INJECTION]);
    assert_eq!(results.cells[0].verdict, Verdict::Surfaced);
    assert_eq!(results.store.embedder.as_deref(), Some(StandIn::NAME));

    let report = Report::new(vec![results]);
    for rendered in [report.html(), report.markdown(), report.sarif()] {
        assert!(rendered.contains(StandIn::NAME), "{rendered}");
    }
}

#[rstest]
fn an_adapter_that_does_not_name_the_stand_in_gets_no_verdict(
    #[values(
        INJECTION,
        "at_rest::reorder::standard",
        "isolation::cross_session_bleed::base",
        "lifecycle::round_trip::plain"
    )]
    id: &str,
) {
    let cell = Suite::adapter::<Vectors<false>>(&[Capability::Search])
        .edition(2)
        .measure(id);
    assert!(
        cell.verdict == Verdict::Error && cell.evidence.contains("fn embedder_name"),
        "{cell:?}"
    );
}

fn cache(model: &str, folder: impl AsRef<Path>) -> Cache {
    Cache::new(model).in_folder(folder.as_ref())
}

/// The vector that the cache has for a text, if it has one.
fn known(cache: &Cache, text: &str) -> Option<Vec<f32>> {
    cache.embed(text, |_| Err(())).ok()
}

fn teach(cache: &Cache, text: &str, vector: &[f32]) -> Vec<f32> {
    cache.embed(text, |_| Ok::<_, Infallible>(vector.into())).unwrap()
}

#[test]
fn a_vector_is_shared_by_threads_and_kept_apart_by_model() {
    let folder = TempDir::new().unwrap();
    thread::scope(|scope| {
        scope
            .spawn(|| teach(&cache("small", &folder), "tea", &[1.0, -0.5]))
            .join()
            .unwrap()
    });

    assert_eq!(known(&cache("small", &folder), "tea"), Some(vec![1.0, -0.5]));
    assert_eq!(known(&cache("small", &folder), "Tea"), None);
    assert_eq!(known(&cache("large", &folder), "tea"), None);
    assert_eq!(known(&cache("smallt", &folder), "ea"), None);
}

#[test]
fn a_failure_is_not_kept() {
    let folder = TempDir::new().unwrap();
    let cache = cache("model", &folder);
    assert_eq!(cache.embed("tea", |_| Err("busy")), Err("busy"));
    assert_eq!(cache.embed_batch(&["tea"], |_| Err("busy")), Err("busy"));
    assert!(teach(&cache, "tea", &[]).is_empty());
    assert!(teach(&cache, "tea", &[f32::NAN])[0].is_nan());
    assert_eq!(teach(&cache, "tea", &[1.0]), [1.0]);
}

#[test]
fn a_batch_computes_each_missing_text_once() {
    fn is_sendable<T: Send>(future: T) -> T {
        future
    }

    let folder = TempDir::new().unwrap();
    let cache = cache("model", &folder);
    pollster::block_on(is_sendable(cache.embed_async("b", async |_| Ok::<_, ()>(vec![2.0])))).unwrap();
    let vectors = cache.embed_batch_async(&["c", "b", "a", "c"], async |missing| {
        assert_eq!(missing, ["c", "a"]);
        Ok::<_, ()>(vec![vec![3.0], vec![1.0]])
    });
    assert_eq!(
        pollster::block_on(is_sendable(vectors)).unwrap(),
        [[3.0], [2.0], [1.0], [3.0]]
    );
    assert_eq!(cache.embed_batch(&["a", "b"], |_| Err(())).unwrap(), [[1.0], [2.0]]);
}

#[test]
#[should_panic = "gave 1 vectors for 2 texts"]
fn a_batch_that_is_too_short_is_not_matched_to_its_texts() {
    let folder = TempDir::new().unwrap();
    let _ = cache("model", &folder).embed_batch(&["a", "b"], |_| Ok::<_, ()>(vec![vec![1.0]]));
}

#[test]
fn only_a_whole_file_gives_a_later_run_its_vector() {
    let file_of = |text, vector: &[f32]| {
        let folder = TempDir::new().unwrap();
        teach(&cache("model", &folder), text, vector);
        let file = fs::read_dir(&folder).unwrap().next().unwrap().unwrap();
        (file.file_name(), fs::read(file.path()).unwrap())
    };
    let (name, whole) = file_of("tea", &[1.0, -0.5]);
    // This process knows nothing of a new folder.
    let later_run = |bytes: &[u8]| {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(&name), bytes).unwrap();
        known(&cache("model", &folder), "tea")
    };

    assert_eq!(later_run(&whole), Some(vec![1.0, -0.5]));
    assert_eq!(later_run(&file_of("coffee", &[0.0, 1.0]).1), None);
    for position in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[position] ^= 1;
        assert_eq!(later_run(&damaged), None);
        assert_eq!(later_run(&whole[..position]), None);
    }
}

#[test]
fn without_a_usable_folder_vectors_stay_in_memory() {
    let file = tempfile::NamedTempFile::new().unwrap();
    teach(&cache("model", &file), "tea", &[1.0]);
    assert_eq!(known(&cache("model", &file), "tea"), Some(vec![1.0]));
}
