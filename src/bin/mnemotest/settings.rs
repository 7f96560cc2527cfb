//! The file of `check --config`, which says what the arguments of `suite!` say.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use mnemotest::__command::{Choices, check_names};
use mnemotest::{Profile, Suite};

const LARGEST_FILE: u64 = 1 << 20;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    name: Option<String>,
    configuration: Option<String>,
    pub profile: Profile,
    require: Vec<String>,
    only: Option<Vec<String>>,
    known: BTreeMap<String, String>,
    skip: BTreeMap<String, String>,
}

impl Settings {
    pub fn read(path: &Path) -> Result<Self, String> {
        let unusable = |cause: &dyn std::fmt::Display| format!("{} cannot be used: {cause}", path.display());
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
        if read.map_err(|error| unusable(&error))? as u64 > LARGEST_FILE {
            return Err(unusable(&"it is larger than 1 MiB"));
        }
        let text = String::from_utf8(bytes).map_err(|_| unusable(&"it is not UTF-8, which TOML must be"))?;
        toml::from_str(&text).map_err(|error| unusable(&error))
    }

    pub fn applied_to(&self, mut suite: Suite) -> Result<Suite, String> {
        check_names(&suite, &self.choices())?;
        if let Some(name) = &self.name {
            let version = suite.empty_results().store.version;
            suite = suite.named(name, version);
        }
        suite = self.configuration.iter().fold(suite, Suite::configuration);
        Ok(suite.profile(self.profile).with_choices(self.choices()))
    }

    pub fn choices(&self) -> Choices {
        Choices {
            require: self.require.clone(),
            only: self.only.clone(),
            known: self.known.clone().into_iter().collect(),
            skip: self.skip.clone().into_iter().collect(),
        }
    }
}
