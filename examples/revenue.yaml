# Joins generated orders to their customers and prints the revenue of each region.
# It reads no files, so it runs unchanged on a cluster.
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: revenue
spec:
  vertices:
    - name: orders
      parallelism: 2
      steps:
        - generate:
            count: 100000
            fields: {customer: i % 1000, cents: 100 + i % 900}
    - name: customers
      steps:
        - generate:
            count: 1000
            fields: {customer: i, region: "['north', 'east', 'south', 'west'][i % 4]"}
    - name: matched
      steps:
        - join: {left: orders}
    - name: totals
      steps:
        - aggregate: {fields: {orders: count(), cents: sum(r.cents)}}
        - write: {path: "-"}
  edges:
    - {from: orders, to: matched, key: [customer]}
    - {from: customers, to: matched, key: [customer]}
    - {from: matched, to: totals, key: [region], sortBy: [region]}
