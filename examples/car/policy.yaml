# This car's own histograms of four wear sensors. The rest only over 100 cars or more.
privacyPolicy:
  vibration: {option: garage, window: 10s}
  coolantTemperature: {option: garage, window: 10s}
  oilPressure: {option: garage, window: 10s}
  brakeTemperature: {option: garage, window: 10s}
  speed: {option: fleet, clients: medium, window: 10s}
  engineSpeed: {option: fleet, clients: medium, window: 10s}
  engineLoad: {option: fleet, clients: medium, window: 10s}
  throttle: {option: fleet, clients: medium, window: 10s}
  fuelRate: {option: fleet, clients: medium, window: 10s}
  fuelPressure: {option: fleet, clients: medium, window: 10s}
  airFlow: {option: fleet, clients: medium, window: 10s}
  intakeTemperature: {option: fleet, clients: medium, window: 10s}
  oilTemperature: {option: fleet, clients: medium, window: 10s}
  exhaustTemperature: {option: fleet, clients: medium, window: 10s}
  gearboxTemperature: {option: fleet, clients: medium, window: 10s}
  batteryMillivolts: {option: fleet, clients: medium, window: 10s}
  alternatorAmps: {option: fleet, clients: medium, window: 10s}
  tyreFrontLeft: {option: fleet, clients: medium, window: 10s}
  tyreFrontRight: {option: fleet, clients: medium, window: 10s}
  tyreRearLeft: {option: fleet, clients: medium, window: 10s}
  tyreRearRight: {option: fleet, clients: medium, window: 10s}
  misfires: {option: fleet, clients: medium, window: 10s}
  outsideTemperature: {option: fleet, clients: medium, window: 10s}
