use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

/// `git = "…"` for a repository that holds the checkout as it is now, uncommitted changes included.
pub fn git_dependency() -> String {
    static URL: std::sync::OnceLock<String> = std::sync::OnceLock::new();
    let url = URL.get_or_init(|| {
        let repository = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mnemotest.git");
        fs::create_dir_all(&repository).unwrap();
        // Under nextest, each test gets here in a process of its own.
        let lock = fs::File::create(repository.with_extension("lock")).unwrap();
        lock.lock().unwrap();
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.args([
                "-c",
                "user.name=test",
                "-c",
                "user.email=test@example.invalid",
                "-c",
                "commit.gpgsign=false",
            ])
            .args(arguments);
            git.current_dir(env!("CARGO_MANIFEST_DIR"))
                .env("GIT_DIR", &repository)
                .env("GIT_WORK_TREE", ".")
                .env_remove("GIT_INDEX_FILE");
            git.output().unwrap().status.success()
        };
        assert!(
            git(&["init", "--quiet"])
                && git(&[
                    "add",
                    "--all",
                    "--",
                    "Cargo.toml",
                    "README.md",
                    "src",
                    "macros",
                    "packages",
                    "examples"
                ])
        );
        assert!(
            git(&["diff", "--cached", "--quiet"])
                || git(&["commit", "--quiet", "--no-verify", "--message", "The checkout"])
        );
        format!("file://{}", repository.display())
    });
    format!("git = {url:?}")
}

/// The text of each file below one of the checkout's folders, by its path in that folder.
pub fn files_in(folder: &str) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))
        .unwrap()
        .map(Result::unwrap)
    {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let inner = files_in(&format!("{folder}/{name}"));
            files.extend(inner.into_iter().map(|(path, text)| (format!("{name}/{path}"), text)));
        } else {
            files.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
    files
}
