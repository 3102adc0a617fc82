# Alert rules for Prometheus: list this file under rule_files.
# They assume a scrape job named rowgate and the default metrics_prefix.
groups:
  - name: rowgate
    rules:
      - alert: RowgateDown
        expr: up{job="rowgate"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: RowgateQueueFull
        expr: rate(rowgate_rejected_requests_total[1m]) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses requests with queue_full: more arrive than its database can take"

      - alert: RowgateConnectionTimeouts
        expr: rate(rowgate_db_acquire_timeout_total[1m]) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} answers db_timeout: look for slow statements, or raise pool_size"

      - alert: RowgateSlow
        # The quantile is of the latest requests, however old they are.
        expr: rowgate_api_latency_ms{quantile="0.99"} > 250 and ignoring (quantile) rate(rowgate_api_requests_total[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One request in a hundred takes over 250 ms on {{ $labels.instance }}"

      - alert: RowgateFeedDown
        # A feed that is off by design has never been connected.
        expr: rowgate_feed_connected == 0 and max_over_time(rowgate_feed_connected[7d]) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The feed of {{ $labels.pool }} is down on {{ $labels.instance }}: streams wait, and reads bypass the cache"

      - alert: RowgateFeedBehind
        expr: rowgate_feed_lag_seconds > 5 and rowgate_feed_connected == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The feed of {{ $labels.pool }} is {{ $value | humanizeDuration }} behind on {{ $labels.instance }}"

      - alert: RowgateCacheBypassed
        expr: rate(rowgate_cache_bypass_total{reason="unproven"}[5m]) > ignoring (reason) rate(rowgate_cache_hits_total[5m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The cache of {{ $labels.pool }} cannot be proven fresh on {{ $labels.instance }}: run rowgate check"
