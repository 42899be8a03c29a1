# TPC-H query 3, shipping priority: a broadcast join, a partitioned join and a top ten. Run ./generate first.
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: tpch-q3
spec:
  scaling: {bytesPerTask: 100Mi}
  vertices:
    - name: customer
      steps:
        - read: {path: tpch-data/customer.csv, columns: {c_custkey: Int}}
        - filter: r.c_mktsegment == 'BUILDING'
        - select: [c_custkey]
    - name: orders
      steps:
        - read: {path: tpch-data/orders.parquet}
        - sql: |
            SELECT o_orderkey, o_orderdate, o_shippriority
            FROM input JOIN customer ON c_custkey = o_custkey WHERE o_orderdate < DATE '1995-03-15'
    - name: lineitem
      steps:
        - read: {path: tpch-data/lineitem.parquet}
        - sql: |
            SELECT l_orderkey, l_extendedprice * (1 - l_discount) AS amount
            FROM input WHERE l_shipdate > DATE '1995-03-15'
    - name: revenue
      parallelism: 8
      steps:
        - sql: |
            SELECT l_orderkey, sum(amount) AS revenue, o_orderdate, o_shippriority
            FROM orders JOIN lineitem ON l_orderkey = o_orderkey
            GROUP BY ALL ORDER BY revenue DESC, o_orderdate LIMIT 10
    - name: report
      parallelism: 1
      steps:
        - sql: SELECT * FROM input ORDER BY revenue DESC, o_orderdate LIMIT 10
        - write: {path: "-", format: JsonLines}
  edges:
    - {from: customer, to: orders, routing: Broadcast}
    - {from: orders, to: revenue, key: [o_orderkey]}
    - {from: lineitem, to: revenue, key: [l_orderkey]}
    - {from: revenue, to: report}
