# Adds up an order: item,price,quantity
BEGIN { FS = "," }
NR > 1 { total += $2 }
END { print total }
