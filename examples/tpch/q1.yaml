# TPC-H query 1, the pricing summary: partial sums in every scan, merged by group. Run ./generate first.
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: tpch-q1
spec:
  scaling: {bytesPerTask: 100Mi}
  vertices:
    - name: lineitem
      steps:
        - read: {path: tpch-data/lineitem.parquet}
        - sql: |
            SELECT l_returnflag, l_linestatus, count(*) AS items, sum(l_quantity) AS qty,
                   sum(l_extendedprice) AS price, sum(l_discount) AS discount,
                   sum(l_extendedprice * (1 - l_discount)) AS discounted,
                   sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS charge
            FROM input WHERE l_shipdate <= DATE '1998-09-02' GROUP BY ALL
    - name: merged
      parallelism: 8
      steps:
        - sql: |
            SELECT l_returnflag, l_linestatus, sum(qty) AS sum_qty, sum(price) AS sum_base_price,
                   sum(discounted) AS sum_disc_price, sum(charge) AS sum_charge,
                   sum(qty) / sum(items) AS avg_qty, sum(price) / sum(items) AS avg_price,
                   sum(discount) / sum(items) AS avg_disc, sum(items) AS count_order
            FROM input GROUP BY ALL
    - name: report
      parallelism: 1
      steps:
        - sql: SELECT * FROM input ORDER BY l_returnflag, l_linestatus
        - write: {path: "-", format: JsonLines}
  edges:
    - {from: lineitem, to: merged, key: [l_returnflag, l_linestatus]}
    - {from: merged, to: report}
