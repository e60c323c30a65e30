# Optional, on top of kubernetes-rbac.yaml. Helm keeps its releases in Secrets, and this
# lets the account read EVERY Secret in the cluster. A sweep is complete without it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sitesweep-helm
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sitesweep-helm
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sitesweep-helm}
subjects:
  - {kind: ServiceAccount, name: sitesweep, namespace: sitesweep}
