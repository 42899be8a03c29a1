---
apiVersion: "v1"
kind: "ConfigMap"
metadata:
  annotations:
    bellows.dev/graph: "job"
  labels:
    bellows.dev/graph: "job"
    bellows.dev/uid: "uid-1"
  name: "stored"
  namespace: "team"
  ownerReferences:
  - apiVersion: "bellows.dev/v1alpha1"
    kind: "JobGraph"
    controller: true
    name: "job"
    uid: "uid-1"
binaryData:
  graph: "H4sIAAAAAAAA/9VRwU7DMAz9l5yrrR3dOvUGCBASExNM4oB2yFK3DcuSKnE7xtR/x+4E2o4cuTnPznt+z0fRgQ/aWZEnkYCigiDy93UkrNyByMWH24hI+Jb6R+EBveaBqwF6LGiAusE4JDCZUdmGBizhpTQBegLqtiwN8G/XIOkELqVSEMLCFSzxArJ48xrh2SogukZiTfC4k368AWPcPox/aIhQf/GnJH7QgvnBd1ox0jnT0sqEkSMkjI0chbZNi7eki15qizR4bQ/EszuJ30hUtfi1u4UG6eXsnffOE3AvtWFVJY22Fe++OSCEJfiVDFsyHafzaTaL40goZ9E7wwotOpaQnyKfJGmWzq9maUaAPsVMge1fUXpc8EQ8yqbnGA/Fowlh9KwAnyTpiuUqWQyGEZozZ5fXqsCCl8g5uYar4bAc/WVTuZajoFVKDaYYbtJJ0zIHxdr36z76a3QOa/D/I7s1+fsGp4ghY/kCAAA="
data:
  pods.json: "{\"vertices\":[{\"name\":\"kept\",\"image\":\"a:1\"},{\"name\":\"other\"\
    ,\"image\":\"b:1\"}]}"
