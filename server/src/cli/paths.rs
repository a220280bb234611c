//! Where the configuration and the data are.

use std::path::{Path, PathBuf};

use countersign_store::Refusal;
use etcetera::BaseStrategy;

use crate::config::{Config, Sources};

fn platform() -> Result<impl BaseStrategy, Refusal> {
    etcetera::choose_base_strategy()
        .map_err(|_| Refusal::failed("there is no home folder; give --data and --config"))
}

pub(super) fn data(given: Option<PathBuf>) -> Result<PathBuf, Refusal> {
    resolve(&given.map_or_else(|| platform().map(|base| base.data_dir().join("countersign")), Ok)?)
}

/// Reads the configuration. Only the default file may be missing.
pub(super) fn sources(
    data: PathBuf,
    config: Option<PathBuf>,
    workspace: Option<PathBuf>,
) -> Result<(Sources, Config), Refusal> {
    let default = || platform().map(|base| base.config_dir().join("countersign/config.toml"));
    let file = resolve(&config.clone().map_or_else(default, Ok)?)?;
    let read = match (Config::read(&file)?, config) {
        (Some(read), _) => read,
        (None, Some(given)) => return Err(Refusal::failed(format!("there is no file {}", given.display()))),
        (None, None) => {
            // The folder is watched, so that a file made later applies at once.
            _ = std::fs::create_dir_all(file.with_file_name(""));
            Config::default()
        }
    };
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    Ok((Sources { file, data, workspace, home }, read))
}

/// Resolves the symlinks in as much of the path as exists.
fn resolve(path: &Path) -> Result<PathBuf, Refusal> {
    let path = std::path::absolute(path)
        .map_err(|error| Refusal::failed(format!("cannot use {}: {error}", path.display())))?;
    let resolved = path
        .ancestors()
        .find_map(|known| Some(known.canonicalize().ok()?.join(path.strip_prefix(known).ok()?)));
    Ok(resolved.unwrap_or(path).components().collect())
}
