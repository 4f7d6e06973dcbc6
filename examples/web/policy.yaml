# Everything, but only with noise and over 100 visitors or more.
privacyPolicy:
  page: {option: noisy, clients: medium, window: 10s}
  previousPage: {option: noisy, clients: medium, window: 10s}
  clickCell: {option: noisy, clients: medium, window: 10s}
  country: {option: noisy, clients: medium, window: 10s}
  hourOfDay: {option: noisy, clients: medium, window: 10s}
  searchTopic: {option: noisy, clients: medium, window: 10s}
  timeOnPage: {option: noisy, clients: medium, window: 10s}
  scrollDepth: {option: noisy, clients: medium, window: 10s}
  clicks: {option: noisy, clients: medium, window: 10s}
  loadMillis: {option: noisy, clients: medium, window: 10s}
  serverMillis: {option: noisy, clients: medium, window: 10s}
  renderMillis: {option: noisy, clients: medium, window: 10s}
  downloads: {option: noisy, clients: medium, window: 10s}
  outlinks: {option: noisy, clients: medium, window: 10s}
  searches: {option: noisy, clients: medium, window: 10s}
  videoSeconds: {option: noisy, clients: medium, window: 10s}
  formFields: {option: noisy, clients: medium, window: 10s}
  cartItems: {option: noisy, clients: medium, window: 10s}
  orderValue: {option: noisy, clients: medium, window: 10s}
  screenWidth: {option: noisy, clients: medium, window: 10s}
  errors: {option: noisy, clients: medium, window: 10s}
  visitNumber: {option: noisy, clients: medium, window: 10s}
  bounced: {option: noisy, clients: medium, window: 10s}
  returning: {option: noisy, clients: medium, window: 10s}
