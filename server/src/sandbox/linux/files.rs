//! A command's reach as Landlock rules.

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
    path_beneath_rules,
};

use crate::sandbox::layers::Abi;
use crate::sandbox::supervisor::Orders;

/// The host's terminals and shared memory belong to other programs.
const HOST_DEVICES: &[&str] =
    &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];

pub fn ruleset(orders: &Orders, abi: Abi) -> Result<RulesetCreated, RulesetError> {
    let version = ABI::from(abi.0);
    let (read, all) = (AccessFs::from_read(version), AccessFs::from_all(version));
    let devices = if orders.in_bubblewrap { &["/dev"] } else { HOST_DEVICES };
    let mut ruleset = Ruleset::default().handle_access(all)?;
    if abi >= Abi::SIGNALS {
        ruleset = ruleset.scope(Scope::Signal | Scope::AbstractUnixSocket)?;
    }
    ruleset
        .create()?
        .add_rules(path_beneath_rules(["/proc"], read))?
        .add_rules(path_beneath_rules(devices, all))?
        .add_rules(path_beneath_rules(&orders.reach.list, AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(&orders.reach.read, read))?
        .add_rules(path_beneath_rules(&orders.reach.write, all))
}
