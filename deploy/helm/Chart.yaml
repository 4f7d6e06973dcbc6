apiVersion: v2
name: zeph
description: Population statistics from encrypted Kafka streams. Each party installs its own part.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.29.0-0"
