# Counts page views in five-second windows. Each window is printed once, when it closes:
#   ./bellows run examples/stream-windows.yaml --for 30s
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: stream-windows
spec:
  vertices:
    - name: views
      maxParallelism: 2
      steps:
        - generate:
            rate: 40
            fields:
              page: "['/', '/', '/docs', '/pricing'][i % 4]"
              millis: 20 + i % 5 * 10
    - name: traffic
      maxParallelism: 4
      steps:
        - aggregate:
            fields: {views: count(), slowest: max(r.millis)}
            window: {size: 5s}
        - write: {path: "-"}
  edges:
    - {from: views, to: traffic, key: [page]}
