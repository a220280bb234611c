#!/bin/sh
# ci-gate.sh SESSION PLAN_FILE: waits for people to decide a plan, and exits 0 only if they approve it.
# COUNTERSIGN_SSH is the command that reaches the server as a member.
set -eu

# A session that exists already is not an error: a job that runs again uses the same one.
$COUNTERSIGN_SSH session show "$1" >/dev/null 2>&1 </dev/null ||
    $COUNTERSIGN_SSH session new "$1" --review-only >/dev/null </dev/null
$COUNTERSIGN_SSH plan submit "$1" --wait <"$2"
