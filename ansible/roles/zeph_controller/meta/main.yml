dependencies: [zeph]
