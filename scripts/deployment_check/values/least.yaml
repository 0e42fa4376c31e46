image: {repository: registry.example.org/weir}
