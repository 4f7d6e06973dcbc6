# Two numbers for each hour in which the sensor was worn.
privacyPolicy:
  conductance: {option: study, window: 1h, function: 6daecea9cf6b5001142ff0effbb2e6a655f0c6882209f55bd75551928cb61a91}
  meeting: {option: study, window: 1h, function: 6daecea9cf6b5001142ff0effbb2e6a655f0c6882209f55bd75551928cb61a91}
