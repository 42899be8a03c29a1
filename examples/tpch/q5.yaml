# TPC-H query 5, local supplier volume: six tables, joined by broadcast and by two keys. Run ./generate first.
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: tpch-q5
spec:
  scaling: {bytesPerTask: 100Mi}
  vertices:
    - name: nation
      parallelism: 1
      steps:
        - {name: regions, read: {path: tpch-data/region.csv, columns: {r_regionkey: Int}}}
        - {name: nations, read: {path: tpch-data/nation.csv, columns: {n_nationkey: Int, n_regionkey: Int}}}
        - inputs: [nations, regions]
          sql: SELECT n_nationkey, n_name FROM nations JOIN regions ON n_regionkey = r_regionkey WHERE r_name = 'ASIA'
    - name: supplier
      steps:
        - read: {path: tpch-data/supplier.csv, columns: {s_suppkey: Int, s_nationkey: Int}}
        - sql: SELECT s_suppkey, s_nationkey, n_name FROM input JOIN nation ON s_nationkey = n_nationkey
    - name: lineitem
      steps:
        - read: {path: tpch-data/lineitem.parquet}
        - sql: |
            SELECT l_orderkey, s_nationkey, n_name, l_extendedprice * (1 - l_discount) AS amount
            FROM input JOIN supplier ON l_suppkey = s_suppkey
    - name: customer
      steps:
        - read: {path: tpch-data/customer.csv, columns: {c_custkey: Int, c_nationkey: Int}}
        - select: [c_custkey, c_nationkey]
    - name: orders
      steps:
        - read: {path: tpch-data/orders.parquet}
        - sql: SELECT o_orderkey, o_custkey FROM input WHERE year(o_orderdate) = 1994
    - name: placed
      parallelism: 8
      steps:
        - sql: SELECT o_orderkey, c_nationkey FROM orders JOIN customer ON c_custkey = o_custkey
    - name: local
      parallelism: 8
      steps:
        - sql: |
            SELECT n_name, sum(amount) AS amount
            FROM placed JOIN lineitem ON l_orderkey = o_orderkey AND s_nationkey = c_nationkey GROUP BY n_name
    - name: report
      parallelism: 1
      steps:
        - sql: SELECT n_name, sum(amount) AS revenue FROM input GROUP BY n_name ORDER BY revenue DESC
        - write: {path: "-", format: JsonLines}
  edges:
    - {from: nation, to: supplier, routing: Broadcast}
    - {from: supplier, to: lineitem, routing: Broadcast}
    - {from: customer, to: placed, key: [c_custkey]}
    - {from: orders, to: placed, key: [o_custkey]}
    - {from: placed, to: local, key: [o_orderkey]}
    - {from: lineitem, to: local, key: [l_orderkey]}
    - {from: local, to: report}
