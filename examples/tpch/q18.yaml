# TPC-H query 18, large volume customers. So few orders qualify that most tasks of "named" get none.
# Run ./generate first.
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: tpch-q18
spec:
  scaling: {bytesPerTask: 100Mi}
  vertices:
    - name: lineitem
      steps:
        - read: {path: tpch-data/lineitem.parquet}
        - sql: SELECT l_orderkey, sum(l_quantity) AS quantity FROM input GROUP BY l_orderkey
    - name: orders
      steps:
        - read: {path: tpch-data/orders.parquet}
        - sql: SELECT o_orderkey, o_custkey, o_orderdate, o_totalprice FROM input
    - name: customer
      steps:
        - read: {path: tpch-data/customer.csv, columns: {c_custkey: Int}}
        - select: [c_custkey, c_name]
    - name: large
      parallelism: 8
      steps:
        - sql: |
            SELECT orders.*, sum(quantity) AS sum_quantity
            FROM orders JOIN lineitem ON l_orderkey = o_orderkey GROUP BY ALL HAVING sum(quantity) > 300
    - name: named
      parallelism: 8
      steps:
        - sql: |
            SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum_quantity
            FROM large JOIN customer ON c_custkey = o_custkey ORDER BY o_totalprice DESC, o_orderdate LIMIT 100
    - name: report
      parallelism: 1
      steps:
        - sql: SELECT * FROM input ORDER BY o_totalprice DESC, o_orderdate LIMIT 100
        - write: {path: "-", format: JsonLines}
  edges:
    - {from: lineitem, to: large, key: [l_orderkey]}
    - {from: orders, to: large, key: [o_orderkey]}
    - {from: large, to: named, key: [o_custkey]}
    - {from: customer, to: named, key: [c_custkey]}
    - {from: named, to: report}
