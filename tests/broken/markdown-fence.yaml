```yaml
task: Go.
```
