# A batch vertex loads a table once, and a stream is joined to it:
#   ./bellows run examples/stream-lookup.yaml --for 30s
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: stream-lookup
spec:
  vertices:
    - name: prices
      steps:
        - generate:
            count: 3
            fields:
              product: "['tea', 'coffee', 'cocoa'][i]"
              cents: 250 + i * 50
    - name: orders
      maxParallelism: 1
      steps:
        - generate:
            rate: 2
            fields:
              order: i
              product: "['tea', 'coffee', 'cocoa'][i % 3]"
    - name: bill
      maxParallelism: 3
      steps:
        - join: {left: orders}
        - select: [order, product, cents]
        - write: {path: "-"}
  edges:
    - {from: prices, to: bill, key: [product]}
    - {from: orders, to: bill, key: [product]}
