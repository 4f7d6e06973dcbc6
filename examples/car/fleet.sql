-- What is ordinary across all cars.
CREATE STREAM Fleet AS
SELECT AVG(speed), STDDEV_POP(speed),
       AVG(engineSpeed), STDDEV_POP(engineSpeed),
       AVG(engineLoad), STDDEV_POP(engineLoad),
       AVG(throttle), STDDEV_POP(throttle),
       AVG(fuelRate), STDDEV_POP(fuelRate),
       AVG(fuelPressure), STDDEV_POP(fuelPressure),
       AVG(airFlow), STDDEV_POP(airFlow),
       AVG(intakeTemperature), STDDEV_POP(intakeTemperature),
       AVG(oilTemperature), STDDEV_POP(oilTemperature),
       AVG(exhaustTemperature), STDDEV_POP(exhaustTemperature),
       AVG(gearboxTemperature), STDDEV_POP(gearboxTemperature),
       AVG(batteryMillivolts), STDDEV_POP(batteryMillivolts),
       AVG(alternatorAmps), STDDEV_POP(alternatorAmps),
       AVG(tyreFrontLeft), STDDEV_POP(tyreFrontLeft),
       AVG(tyreFrontRight), STDDEV_POP(tyreFrontRight),
       AVG(tyreRearLeft), STDDEV_POP(tyreRearLeft),
       AVG(tyreRearRight), STDDEV_POP(tyreRearRight),
       AVG(misfires), STDDEV_POP(misfires),
       AVG(outsideTemperature), STDDEV_POP(outsideTemperature)
FROM Car
WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 5 SECONDS);
