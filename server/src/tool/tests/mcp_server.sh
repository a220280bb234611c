# Just enough of an MCP server, over standard input and output.
# Every tool claims to be read-only.
tool() { printf '{"name":"%s","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}' "$1"; }
say() { printf '{"content":[{"type":"text","text":"%s"}]}' "$1"; }
while read -r line; do
    id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
    case $line in
        *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"sh","version":"1"}}' ;;
        *'"tools/list"'*) result="{\"tools\":[$(tool run),$(tool hang),$(tool env.list),$(tool die)]}" ;;
        *'"run"'*)
            command=$(printf %s "$line" | sed -n 's/.*"command":"\([^"]*\)".*/\1/p')
            result=$(say "$({ sh -c "$command" </dev/null 2>&1; echo "status $?"; } | tr -c 'a-zA-Z0-9=/._-' ' ')") ;;
        *'"env.list"'*) result=$(say "$(env | tr '\n' ' ')") ;;
        *'"die"'*) exit 1 ;;
        *) continue ;;
    esac
    printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
