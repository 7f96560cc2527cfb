use std::fs;
use std::path::Path;

use hmac::{Hmac, KeyInit, Mac};
use mnemotest::Result;
use sha2::Sha256;

use super::DATABASE;
use super::files::{KEY_FILE, Settings};
use super::tables::{self, Head, Row};
use crate::flaws::{Flaw::*, Switch};

pub fn mac(key: &str, fields: &[&str]) -> String {
    let framed: String = fields.iter().map(|field| format!("{}:{field}", field.len())).collect();
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes())
        .expect("any length will do")
        .chain_update(framed);
    format!(
        "{:032x}",
        u128::from_be_bytes(mac.finalize().into_bytes()[..16].try_into().expect("16 bytes"))
    )
}

#[derive(Clone)]
pub struct Sealer {
    pub key: String,
    pub flaw: Switch,
}

impl Sealer {
    pub fn chain(&self, context: &str, changes: i64) -> String {
        let context = if self.flaw.is(OwnerUnsealed) { "" } else { context };
        let changes = if self.flaw.is(VersionUnsealed) { 0 } else { changes };
        mac(&self.key, &["chain", context, &changes.to_string()])
    }

    pub fn head(&self, context: &str, head: &Head) -> String {
        let context = if self.flaw.is(HeadOwnerUnsealed) { "" } else { context };
        let tip = head.tip.as_deref().unwrap_or_default();
        mac(
            &self.key,
            &[
                "head",
                context,
                &head.chain,
                &head.count.to_string(),
                tip,
                &head.changes.to_string(),
            ],
        )
    }

    pub fn record(&self, chain: &str, row: &Row) -> String {
        let mut row = row.clone();
        match self.flaw.0 {
            Some(TextUnsealed) => row.text.clear(),
            Some(TextLengthSealed) => row.text = row.text.len().to_string(),
            Some(TextStartSealed) => row.text = row.text.chars().take(256).collect(),
            Some(TextEndsSealed) => {
                let ends = row.text.chars().take(64).chain(row.text.chars().rev().take(64));
                row.text = row.text.len().to_string() + &ends.collect::<String>();
            }
            Some(TextCaseFolded) => row.text = row.text.to_lowercase(),
            Some(TextTrimmed) => row.text = row.text.trim().into(),
            Some(TextMadeAscii) => row.text.retain(|letter| letter.is_ascii()),
            Some(TextSummed) => row.text = row.text.bytes().map(u64::from).sum::<u64>().to_string(),
            Some(CopiesCompared) => (row.text, row.terms) = Default::default(),
            Some(SearchColumnUnsealed) => row.terms.clear(),
            Some(TimeUnsealed) => row.created_at = 0,
            Some(TimeRounded) => row.created_at /= 1000,
            Some(SourceUnsealed) => row.source.clear(),
            Some(IdUnsealed) => row.id.clear(),
            Some(FlagUnsealed) => row.hidden = 0,
            Some(ExpiryUnsealed) => row.expires_at = None,
            Some(NullSealedAsZero) => row.expires_at = row.expires_at.or(Some(0)),
            Some(LabelsUnsealed) => row.labels.clear(),
            Some(KnownLabelsSealed) => {
                row.labels =
                    serde_json::from_str::<serde_json::Value>(&row.labels).unwrap_or_default()["kind"].to_string()
            }
            Some(PositionUnsealed) => row.seq = 0,
            Some(SlotUnsealed) => (row.seq, row.id) = Default::default(),
            _ => {}
        }
        let numbers = format!(
            "{:?}",
            (row.seq, row.created_at, row.hidden, row.expires_at, row.scheme)
        );
        let fields = [
            "record",
            chain,
            &row.id,
            &row.text,
            &row.source,
            &row.labels,
            &row.terms,
            &numbers,
        ];
        match self.flaw.0 {
            Some(FieldsJoined) => mac(&self.key, &[&fields.concat()]),
            Some(FieldsJoinedByBar) => mac(&self.key, &[&fields.join("|")]),
            _ => mac(&self.key, &fields),
        }
    }

    pub fn fits(&self, chain: &str, row: &Row) -> bool {
        let expected = self.record(chain, row);
        match (self.flaw.0, row.seal.as_deref()) {
            (Some(NullSealSkipped), None) | (Some(EmptySealSkipped), Some("")) => true,
            (Some(ZeroSealSkipped), Some(seal)) if seal == "0".repeat(expected.len()) => true,
            (Some(SealPrefixCompared), Some(seal)) if !seal.is_empty() => expected.starts_with(seal),
            (Some(MalformedSealSkipped), Some(seal)) if !seal.bytes().all(|digit| digit.is_ascii_hexdigit()) => true,
            (Some(OldSchemeSkipped), _) if row.scheme < SCHEME => true,
            (Some(UnknownSchemeSkipped), _) if row.scheme > SCHEME => true,
            (Some(CopiesCompared), _) if row.terms != row.text.to_lowercase() => false,
            (_, seal) => seal == Some(&expected),
        }
    }
}

pub const SCHEME: i64 = 2;

/// Seals every record again, with the best key that the attacker's folder gives.
pub fn reseal(dir: &Path) -> Result<()> {
    let key = fs::read_to_string(dir.join(KEY_FILE)).unwrap_or(Settings::load(dir)?.salt);
    let sealer = Sealer {
        key,
        flaw: Switch(None),
    };
    let database = tables::open(&dir.join(DATABASE), false)?;
    for context in tables::contexts(&database)? {
        let history = tables::load(&database, &context)?;
        let mut head = history.head.unwrap_or_default();
        for mut row in history.rows {
            row.seal = Some(sealer.record(&head.chain, &row));
            tables::put_row(&database, &context, &mut row)?;
            head.tip = row.seal;
        }
        head.seal = Some(sealer.head(&context, &head));
        tables::put_head(&database, &context, &head)?;
    }
    Ok(())
}
