# pandas keeps each account's running balance. Decimals and timestamps reach it, and come back, as what they are:
#   pip install pandas pyarrow
#   ./bellows run examples/arrow/graph.yaml
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: balances
spec:
  vertices:
    - name: payments
      steps:
        - generate: {count: 1000, fields: {id: i}}
        - sql: >-
            SELECT id % 10 AS account, TIMESTAMPTZ '2025-03-01 00:00:00Z' + to_minutes(id) AS time,
              (id * 0.01)::DECIMAL(9, 2) AS amount
            FROM input
    - name: balances
      steps:
        - exec: {command: [python3, examples/arrow/balances.py], format: Arrow}
        - write: {path: out/balances, format: Parquet, ifExists: Replace}
  edges:
    # The program gets each account's payments together, and in the order of their times.
    - {from: payments, to: balances, key: [account], sortBy: [time]}
