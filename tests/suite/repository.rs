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
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"])
                .args(arguments);
            git.current_dir(env!("CARGO_MANIFEST_DIR"))
                .env("GIT_DIR", &repository)
                .env("GIT_WORK_TREE", ".")
                .env_remove("GIT_INDEX_FILE");
            git.output().unwrap().status.success()
        };
        assert!(
            git(&["init", "--quiet"])
                && git(&["add", "--all", "--", "Cargo.toml", "README.md", "src", "macros", "packages", "examples"])
        );
        assert!(
            git(&["diff", "--cached", "--quiet"])
                || git(&["commit", "--quiet", "--no-verify", "--message", "The checkout"])
        );
        format!("file://{}", repository.display())
    });
    format!("git = {url:?}")
}
