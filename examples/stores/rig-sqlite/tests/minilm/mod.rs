//! all-MiniLM-L6-v2 as a rig embedding model. The first run downloads it from Hugging Face
//! into the target folder, or into `MINILM_DIR` if that is set and lacks it.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::{env, fs, io};

use candle_core::{Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, DTYPE};
use mnemotest::embedding::Cache;
use rig_core::driver::{Exchange, Local, Model, Opened, Opening, Step, Transport};
use rig_core::embeddings::{Embedding, EmbeddingResponse};
use rig_core::error::ProviderError;
use rig_core::operation;
use rig_core::wire::Capabilities;
use tokenizers::{Tokenizer, TruncationParams};

pub const NAME: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// Where sentence-transformers cuts a text off for this model.
const MOST_TOKENS: usize = 256;
pub const DIMENSIONS: usize = 384;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

static ENCODER: LazyLock<Mutex<Encoder>> =
    LazyLock::new(|| Mutex::new(Encoder::load().unwrap_or_else(|error| panic!("{NAME} cannot be loaded: {error}"))));

struct Encoder {
    tokenizer: Tokenizer,
    bert: BertModel,
}

impl Encoder {
    fn load() -> Result<Self> {
        let config = serde_json::from_slice(&fs::read(model_file("config.json")?)?)?;
        let weights = fs::read(model_file("model.safetensors")?)?;
        let bert = BertModel::load(
            VarBuilder::from_buffered_safetensors(weights, DTYPE, &Device::Cpu)?,
            &config,
        )?;
        let mut tokenizer = Tokenizer::from_file(model_file("tokenizer.json")?)?;
        let truncation = TruncationParams {
            max_length: MOST_TOKENS,
            ..Default::default()
        };
        tokenizer.with_padding(None).with_truncation(Some(truncation))?;
        Ok(Self { tokenizer, bert })
    }

    /// The mean of the token vectors, at unit length.
    fn encode(&self, text: &str) -> Result<Vec<f32>> {
        let tokens = Tensor::new(self.tokenizer.encode(text, true)?.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        let mean = self
            .bert
            .forward(&tokens, &tokens.zeros_like()?, None)?
            .mean(1)?
            .squeeze(0)?
            .to_vec1::<f32>()?;
        let length = mean.iter().map(|value| value * value).sum::<f32>().sqrt();
        Ok(mean.iter().map(|value| value / length).collect())
    }
}

fn model_file(name: &str) -> Result<PathBuf> {
    let folder = env::var_os("MINILM_DIR").map_or(Path::new(env!("CARGO_TARGET_TMPDIR")).join(NAME), PathBuf::from);
    let path = folder.join(name);
    if !path.exists() {
        fs::create_dir_all(&folder)?;
        // A download that breaks off must not pass for the file.
        let mut partial = tempfile::NamedTempFile::new_in(&folder)?;
        let response = ureq::get(&format!("https://huggingface.co/{NAME}/resolve/main/{name}")).call()?;
        io::copy(&mut response.into_reader(), &mut partial)?;
        partial.persist(&path)?;
    }
    Ok(path)
}

pub fn embed(text: &str) -> Embedding {
    let encode = |text: &str| ENCODER.lock().expect("the model has not failed").encode(text);
    let vector = Cache::new(NAME).embed(text, encode).expect("the model takes any text");
    Embedding {
        document: text.into(),
        vec: vector.into_iter().map(f64::from).collect(),
    }
}

#[derive(Clone)]
pub struct MiniLm;

impl MiniLm {
    pub fn model() -> Model<Local<operation::Embedding>, Self> {
        Model::new(
            Local::new(NAME).with_capabilities(Capabilities::embedding(1, DIMENSIONS)),
            Self,
        )
    }
}

impl Transport<Local<operation::Embedding>> for MiniLm {
    fn send(&self, texts: Vec<String>, _: Exchange) -> Opening<Step<operation::Embedding>> {
        let response = EmbeddingResponse::new(texts.iter().map(|text| embed(text)).collect());
        Opening::ready(Opened::new(futures::stream::iter([Ok::<_, ProviderError>(Step::End(
            response,
        ))])))
    }
}

#[test]
fn ranks_by_meaning_and_not_by_words() {
    let question = embed("What should I feed my puppy?").vec;
    let similarity = |text| {
        embed(text)
            .vec
            .iter()
            .zip(&question)
            .map(|(one, other)| one * other)
            .sum::<f64>()
    };
    assert!(similarity("Young dogs need four small meals a day.") > similarity("What should I name my boat?") + 0.1);
}
