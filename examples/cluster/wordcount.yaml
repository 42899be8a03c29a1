# A word count that needs nothing but the operator. Its text is in a ConfigMap, and its answer goes to a pod's log:
#   kubectl apply -f examples/cluster/wordcount.yaml
#   kubectl wait jobgraph/wordcount --for=condition=Complete --timeout=5m
#   kubectl logs -l bellows.dev/graph=wordcount,bellows.dev/role=publish --tail=-1
apiVersion: v1
kind: ConfigMap
metadata:
  name: wordcount-text
data:
  forge.txt: |
    the bellows feeds the fire
    the fire heats the iron
---
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: wordcount
spec:
  vertices:
    - name: split
      podTemplate:
        spec:
          volumes: [{name: text, configMap: {name: wordcount-text}}]
          containers: [{name: main, volumeMounts: [{name: text, mountPath: /text}]}]
      steps:
        - read: {path: /text/*.txt, format: Text}
        - explode: {field: word, from: "r.line.split(' ')"}
    - name: count
      parallelism: 100
      steps:
        - aggregate: {fields: {total: count()}}
        - write: {path: "-", format: JsonLines}
  edges:
    - {from: split, to: count, key: [word]}
