use std::{fs, path::PathBuf};

use anyhow::ensure;

use crate::options::Source;

/// Refuses, before any work is done, files that can't be made or that would replace an input: one of
/// the source's, or one of the others.
pub(crate) fn check_destinations<'a>(
    source: &'a Source,
    others: impl IntoIterator<Item = &'a PathBuf>,
    outputs: &[&Option<PathBuf>],
) -> anyhow::Result<()> {
    let inputs = source.paths().chain(others.into_iter().map(PathBuf::as_path));
    let mut taken: Vec<_> = inputs.filter_map(|input| fs::canonicalize(input).ok()).collect();
    for output in outputs.iter().copied().flatten() {
        let given = std::path::absolute(output)?;
        // A file that doesn't exist yet may still be named through a link to its folder.
        let in_folder = || Some(given.parent()?.canonicalize().ok()?.join(given.file_name()?));
        let path = fs::canonicalize(output).ok().or_else(in_folder).unwrap_or(given.clone());
        let name = output.display();
        ensure!(
            path.parent().is_some_and(|folder| folder.is_dir()),
            "{name}: there is no such folder"
        );
        ensure!(!path.is_dir(), "{name}: it is a folder; name a file");
        if path.is_file() || !path.exists() {
            ensure!(
                !taken.contains(&path),
                "{name}: it is also an input or another output; name another file"
            );
            taken.push(path);
        }
    }
    Ok(())
}
