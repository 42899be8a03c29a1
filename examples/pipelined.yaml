# Three stages that run at once and pass records from pod to pod, with nothing stored between them.
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: pipelined
spec:
  slots: 5
  vertices:
    - name: orders
      parallelism: 2
      steps:
        - generate: {count: 200000, fields: {customer: i % 1000, amount: i % 7}}
    - name: per-customer
      parallelism: 2
      steps:
        - aggregate: {fields: {spent: sum(r.amount)}}
    - name: total
      parallelism: 1
      steps:
        - aggregate: {fields: {customers: count(), spent: sum(r.spent)}}
        - write: {path: "-", format: JsonLines}
  edges:
    - {from: orders, to: per-customer, key: [customer], exchange: Pipelined}
    - {from: per-customer, to: total, exchange: Pipelined}
