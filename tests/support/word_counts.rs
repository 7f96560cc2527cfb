//! An embedding for model stores that rank with a real vector extension.

/// The first words of a text, counted in 32 dimensions, as a list that sqlite-vec and pgvector both read.
pub fn word_counts(text: &str) -> String {
    let mut vector = [0.0_f32; 32];
    for word in text.split(' ').take(4) {
        vector[word
            .bytes()
            .fold(0, |hash, byte| (hash * 31 + usize::from(byte)) % 1_009)
            % 32] += 0.3;
    }
    format!("{vector:?}")
}
