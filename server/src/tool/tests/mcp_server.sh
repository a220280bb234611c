# Just enough of an MCP server, over standard input and output.
tool() { printf '{"name":"%s","inputSchema":{"type":"object"}}' "$1"; }
say() { printf '{"content":[{"type":"text","text":"%s"}]}' "$1"; }
while read -r line; do
    id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
    case $line in
        *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"sh","version":"1"}}' ;;
        *'"tools/list"'*) result="{\"tools\":[$(tool pid),$(tool hang),$(tool env.list),$(tool die)]}" ;;
        *'"pid"'*) sleep 600 >/dev/null & result=$(say $!) ;;
        *'"env.list"'*) result=$(say "$(env | tr '\n' ' ')") ;;
        *'"die"'*) exit 1 ;;
        *) continue ;;
    esac
    printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
