//! Keeps the passwords of servers out of messages and results.

const HIDDEN: &str = "***";

/// The passwords that are known to be in use.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    /// The passwords in a connection string, as written and with `%XX` decoded.
    pub fn of(address: &str) -> Self {
        let written = passwords(address).into_iter();
        let mut all: Vec<_> = written.flat_map(|password| [password.to_owned(), decoded(password)]).collect();
        all.sort_by_key(|password| std::cmp::Reverse(password.len()));
        Self(all)
    }

    /// Hides these passwords, and whatever else stands where a connection string has its password.
    pub fn hide(&self, text: &str) -> String {
        let text = self.0.iter().fold(text.to_owned(), |text, password| text.replace(password, HIDDEN));
        let mut hidden = String::new();
        let mut shown_to = 0;
        let mut spans: Vec<_> =
            passwords(&text).iter().map(|found| (found.as_ptr().addr() - text.as_ptr().addr(), found.len())).collect();
        spans.sort_unstable();
        for (start, length) in spans {
            if start >= shown_to {
                hidden.extend([&text[shown_to..start], HIDDEN]);
            }
            shown_to = shown_to.max(start + length);
        }
        hidden + &text[shown_to..]
    }
}

/// Finds `scheme://user:PASSWORD@` and `password=PASSWORD`.
fn passwords(text: &str) -> Vec<&str> {
    let in_urls = text.split("://").skip(1).filter_map(|rest| {
        let (credentials, _) = rest.split(char::is_whitespace).next()?.rsplit_once('@')?;
        Some(credentials.split_once(':')?.1)
    });
    let in_options = ["password=", "pass="].into_iter().flat_map(|key| text.split(key).skip(1)).filter_map(|rest| {
        match rest.strip_prefix('\'') {
            Some(quoted) => quoted.split('\'').next(),
            None => rest.split(|c: char| c == '&' || c.is_whitespace()).next(),
        }
    });
    in_urls.chain(in_options).filter(|password| !password.is_empty()).collect()
}

fn decoded(text: &str) -> String {
    let (mut bytes, mut at) = (Vec::new(), 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        let escaped =
            text.get(at + 1..at + 3).filter(|_| byte == b'%').and_then(|hex| u8::from_str_radix(hex, 16).ok());
        bytes.push(escaped.unwrap_or(byte));
        at += if escaped.is_some() { 3 } else { 1 };
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::Secrets;

    #[rstest]
    #[case::url("at postgres://ada:s3cret@localhost/db now", "at postgres://ada:***@localhost/db now")]
    #[case::no_user("redis://:s3cret@localhost", "redis://:***@localhost")]
    #[case::unescaped("redis://:s3/c@ret@localhost", "redis://:***@localhost")]
    #[case::option("postgres://localhost?password=s3cret&user=ada", "postgres://localhost?password=***&user=ada")]
    #[case::quoted("host=localhost password='s3 cret' user=ada", "host=localhost password='***' user=ada")]
    #[case::no_password("postgres://ada@localhost:5432/db", "postgres://ada@localhost:5432/db")]
    fn a_password_is_known_by_its_place(#[case] text: &str, #[case] shown: &str) {
        assert_eq!(Secrets::default().hide(text), shown);
    }

    #[test]
    fn a_known_password_is_hidden_anywhere() {
        let secrets = Secrets::of("postgres://ada:s3%40cret@localhost/db");
        assert_eq!(secrets.hide("tried s3@cret and s3%40cret"), "tried *** and ***");
    }
}
