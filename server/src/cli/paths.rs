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

pub(super) fn sources(
    data: PathBuf,
    config: Option<&Path>,
    workspace: Option<PathBuf>,
) -> Result<Sources, Refusal> {
    let default = || platform().map(|base| base.config_dir().join("countersign/config.toml"));
    let given = config.map_or_else(default, |given| Ok(given.to_owned()))?;
    let named =
        resolve(&Path::new(".").join(given.with_file_name("")))?.join(given.file_name().unwrap_or_default());
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    Ok(Sources { file: resolve(&given)?, named, data, workspace, home })
}

/// Only the default file may be missing.
pub(super) fn configuration(sources: &Sources, given: Option<&Path>) -> Result<Option<Config>, Refusal> {
    match (Config::read(&sources.named)?, given) {
        (None, Some(given)) => Err(Refusal::failed(format!("there is no file {}", given.display()))),
        (read, _) => Ok(read),
    }
}

/// Resolves the symlinks in as much of the path as exists.
pub(super) fn resolve(path: &Path) -> Result<PathBuf, Refusal> {
    let path = std::path::absolute(path)
        .map_err(|error| Refusal::failed(format!("cannot use {}: {error}", path.display())))?;
    let resolved = path
        .ancestors()
        .find_map(|known| Some(known.canonicalize().ok()?.join(path.strip_prefix(known).ok()?)));
    Ok(resolved.unwrap_or(path).components().collect())
}
