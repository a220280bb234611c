#!/bin/sh
# A PreToolUse hook for ExitPlanMode: Claude Code leaves plan mode only once the team has approved its plan.
# Needs jq. COUNTERSIGN_SSH is the command that reaches the server as a member.

# Only exit status 2 blocks the call, so every failure must end with it. Claude reads standard error.
input=$(cat)
session=claude-$(printf %s "$input" | jq -r .session_id | tr -cd 'A-Za-z0-9' | cut -c1-8)
$COUNTERSIGN_SSH session new "$session" --review-only >/dev/null 2>&1 </dev/null
printf %s "$input" | jq -r '.tool_input.plan // empty' | $COUNTERSIGN_SSH plan submit "$session" --wait >&2 || exit 2
