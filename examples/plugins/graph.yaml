# Uses both example plugins. docs/plugins.md says how to build them and run it.
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: plugins
spec:
  shuffle:
    service: encrypted
    options: {secretName: shuffle-key}
  vertices:
    - name: numbers
      parallelism: 2
      steps:
        - generate: {count: 10000, fields: {digit: i % 10}}
    - name: count
      parallelism: 7
      scaling: {manager: waves}
      steps:
        - aggregate: {fields: {total: count()}}
        - write: {path: "-", format: JsonLines}
  edges:
    - {from: numbers, to: count, key: [digit]}
