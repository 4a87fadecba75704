# Findings that don't fail `coexec check --baseline`. Give any entry a `reason`:
# `--write-baseline` keeps reasons, but not comments.
version: 1
baseline:
  - spec: shop.yaml
    action: buy
    property: one_open_order
    verdict: violated
    id: "2422493b099f9653"
  - spec: shop.yaml
    action: forget
    property: Receipt.order.restrict
    verdict: violated
    id: "12973c277ba4fd48"
