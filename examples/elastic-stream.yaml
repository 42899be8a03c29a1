# Watch `enrich` grow for a rush of orders and shrink after it:
#   ./bellows run examples/elastic-stream.yaml --for 3m
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: elastic-stream
spec:
  # The defaults react over minutes. These suit a demonstration.
  scaling: {window: 10s, targetLag: 10s, scaleDownDelay: 15s, targetUtilization: 0.8}
  vertices:
    - name: orders
      maxParallelism: 1
      steps:
        - generate:
            rate: 100
            fields: {order: i, second: i / 100 % 180}
        # 10 orders a second, and 100 from second 15 to second 70 of every three minutes.
        - filter: r.order % 10 == 0 || (r.second >= 15 && r.second < 70)
    - name: enrich
      maxParallelism: 6
      steps:
        # Stands for a slow call to another service: one pod manages under 50 orders a second.
        - exec:
            protocol: Reply
            command: [sh, -c, 'while read -r order; do sleep 0.02; echo "[$order]"; done']
    - name: count
      maxParallelism: 1
      steps:
        - aggregate:
            fields: {orders: count()}
            window: {size: 10s}
        - write: {path: "-"}
  edges:
    - {from: orders, to: enrich, key: [order]}
    - {from: enrich, to: count}
