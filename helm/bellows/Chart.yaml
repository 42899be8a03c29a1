apiVersion: v2
name: bellows
description: Runs graphs of batch and stream stages, and sizes every stage from its data
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [batch, streaming, kafka, autoscaling, operator]
