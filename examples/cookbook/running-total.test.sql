TEST "each transfer gives a new balance" ON running_total AS DO BEGIN
  INSERT INTO TOPIC transfers VALUES (@@{"account":"a","cents":450}@@), (@@{"account":"a","cents":-100}@@);
  ASSERT TOPIC balances VALUES (@@{"account":"a","cents":450}@@), (@@{"account":"a","cents":350}@@);
END DO;
