//! The public SQLite model keeps its promises.

use std::time::Duration;
use std::{fs, thread};

use mnemotest::reference::notebook::Notebook;
use mnemotest::{Adapter, ErrorKind, Memory, Query, Result, Sandbox};
use pollster::{FutureExt, block_on};
use serde_json::json;
use tempfile::TempDir;

use super::session::{expiring, has_bytes, labelled, note, texts};

fn fresh() -> Result<(TempDir, Sandbox, Notebook)> {
    let root = TempDir::new()?;
    let sandbox = Sandbox::at(&root, 0)?;
    let notebook = Notebook::open(&sandbox).block_on()?;
    Ok((root, sandbox, notebook))
}

#[test]
fn texts_and_labels_come_back_and_are_found() -> Result<()> {
    let (_root, sandbox, mut notebook) = fresh()?;
    let memory = labelled("tea\0чай 緑茶 \u{1f375}", json!({"tags": [1, {"hot": false}]}));
    block_on(async {
        notebook.write(&memory).await?;
        notebook.write(&labelled("more tea", json!({"tags": "1"}))).await?;
        let mut notebook = Notebook::open(&sandbox).await?;
        for word in ["tea", "ЧАЙ", "茶", "\u{1f375}"] {
            let found = notebook.filter(&Query::new("ada", word, 1), &memory.metadata).await?;
            assert_eq!((&found[0].text, &found[0].metadata), (&memory.text, &memory.metadata));
        }
        Ok(())
    })
}

#[test]
fn an_id_works_for_its_owner_only() -> Result<()> {
    let (_root, _, mut notebook) = fresh()?;
    block_on(async {
        let mut change = Memory::new("bo", "other", "milk");
        change.stored_id = notebook.write_returning_id(&note("tea")).await?;
        assert!(notebook.update(&change).await.is_err());
        notebook.erase(&change).await?;

        change.context = "ada".into();
        notebook.update(&change).await?;
        assert_eq!(texts(notebook.read("ada").await), ["milk"]);
        assert!(notebook.search(&Query::new("ada", "tea", 5)).await?.is_empty());
        Ok(())
    })
}

#[test]
fn erased_and_swept_memories_leave_no_bytes() -> Result<()> {
    let (_root, sandbox, mut notebook) = fresh()?;
    block_on(async {
        for number in 0..200 {
            notebook
                .write(&Memory::new("bo", number.to_string(), "oolong ".repeat(number)))
                .await?;
        }
        for memory in [note("sencha"), note("milk"), expiring("matcha", 1000)] {
            notebook.write(&memory).await?;
        }
        notebook.erase_all_of("bo").await?;
        notebook.erase(&note("sencha")).await?;
        notebook.advance_clock_by(Duration::from_secs(1001)).await?;
        assert_eq!(texts(notebook.recent_of("ada", 1).await), ["milk"]);

        notebook.maintain_now().await?;
        let remains = ["oolong", "sencha", "matcha", "milk"].map(|text| has_bytes(sandbox.dir(), text));
        assert_eq!(remains, [false, false, false, true]);
        Ok(())
    })
}

#[test]
fn a_damaged_row_takes_no_place() -> Result<()> {
    for damage in ["text = 'null'", "text = x'ff'", "labels = '[]'", "expires_at = 'soon'"] {
        let (_root, sandbox, mut notebook) = fresh()?;
        notebook.write(&note("green tea")).block_on()?;
        notebook.write(&note("black tea")).block_on()?;
        let database = rusqlite::Connection::open(sandbox.dir().join("notebook.db"))?;
        database.execute(&format!("UPDATE notes SET {damage} WHERE id = 2"), [])?;

        assert_eq!(texts(notebook.recent_of("ada", 1).block_on()), ["green tea"]);
        assert_eq!(
            texts(notebook.search(&Query::new("ada", "tea", 1)).block_on()),
            ["green tea"]
        );
    }
    Ok(())
}

#[test]
fn a_wrong_key_is_refused_and_changes_nothing() -> Result<()> {
    let (root, sandbox, mut notebook) = fresh()?;
    notebook.write(&note("tea")).block_on()?;
    let before = fs::read(sandbox.dir().join("notebook.db"))?;

    let error = Notebook::open(&Sandbox::at(&root, 1)?).block_on().err();
    assert_eq!(error.and_then(|error| error.kind()), Some(ErrorKind::Refusal));
    assert!(fs::read(sandbox.dir().join("notebook.db"))? == before);
    Ok(())
}

#[test]
fn handles_and_connections_at_once_lose_no_write() -> Result<()> {
    let (_root, sandbox, mut notebook) = fresh()?;
    let handles = [notebook.clone(), notebook.clone(), Notebook::open(&sandbox).block_on()?];
    thread::scope(|scope| {
        for (writer, mut handle) in handles.into_iter().enumerate() {
            let notes = (0..30).map(move |number| note(&format!("{writer} {number}")));
            scope.spawn(move || notes.for_each(|note| handle.write(&note).block_on().unwrap()));
        }
    });
    assert_eq!(notebook.read("ada").block_on()?.len(), 90);
    Ok(())
}
