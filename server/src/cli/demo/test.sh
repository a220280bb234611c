total=$(awk -f total.awk order.csv)
if [ "$total" != 30 ]; then
    echo "FAIL: three teas and two mugs cost 30, not $total"
    exit 1
fi
echo "ok: the order costs 30"
