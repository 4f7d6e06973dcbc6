# The stream annotation in Figure 3 of the Zeph paper.
id: 235632224234
ownerID: 2474b75564b
serviceID: app.com
validFrom: 2020-04-20
validTo: 2021-04-20
stream:
  type: MedicalSensor
  metadataAttributes:
    ageGroup: middle-aged
    region: California
  privacyPolicy:
    - heartrate:
        option: aggr
        clients: medium
        window: 1hr
    - hrv:
        option: priv
