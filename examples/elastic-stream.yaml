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
            rate: 40
            fields: {order: i, second: i / 40 % 180}
        # 4 orders a second, and 40 from second 20 to second 60 of every three minutes.
        - filter: r.order % 10 == 0 || (r.second >= 20 && r.second < 60)
    - name: enrich
      maxParallelism: 4
      steps:
        # Stands for a slow call to another service: one pod manages under 20 orders a second.
        - exec:
            protocol: Reply
            command: [sh, -c, 'while read -r order; do sleep 0.05; echo "[$order]"; done']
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
