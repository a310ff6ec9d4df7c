/** Requests in German, Spanish and Japanese, to apps whose examples are English. Model-written and model-labelled. */
import type { Request } from './conversations.js';

const need = (tool: string | null, ...texts: string[]): Request[] =>
  texts.map((text) => ({ text, tools: tool ? [tool] : [] }));

export const OTHER_LANGUAGES: Record<string, readonly Request[]> = {
  bank: [
    ...need('get_balance', 'Wie viel Geld habe ich auf dem Girokonto?', '口座の残高を教えて'),
    ...need('list_transactions', 'muéstrame mis últimos movimientos', 'Zeig mir die letzten Buchungen'),
    ...need('get_spending', '¿cuánto gasté en restaurantes este mes?'),
    ...need('transfer_money', 'Überweise 200 Euro auf mein Sparkonto', '普通預金から貯蓄口座に1万円移して'),
    ...need('pay_bill', 'paga la factura de la luz', '電気代を払ってください'),
    ...need('get_bill_due_date', 'Wann ist die Stromrechnung fällig?'),
    ...need('freeze_account', 'congela mi cuenta ahora mismo'),
    ...need('report_fraud', 'hay un cargo que yo no hice', '不正な取引を報告したい'),
    ...need('change_pin', 'Ich möchte meine PIN ändern', '暗証番号を変更したいです'),
    ...need(null, 'Guten Morgen, wie geht es dir?', '¿quién pintó el Guernica?', 'どうもありがとう'),
    ...need(null, 'Wie lange kocht man ein Ei?', '富士山の高さは？'),
  ],
  home: [
    ...need('turn_lights_on', 'Mach das Licht im Flur an', '電気をつけて'),
    ...need('turn_lights_off', 'apaga las luces del salón', '寝室の照明を消して'),
    ...need('dim_lights', 'Das Licht bitte etwas dunkler'),
    ...need('set_light_color', 'pon las luces de color azul', 'ライトを赤にして'),
    ...need('turn_plug_off', 'Schalte die Steckdose aus'),
    ...need('make_coffee', 'prepárame un café', 'コーヒーを淹れて'),
    ...need('start_vacuum', 'Lass den Staubsauger in der Küche laufen', 'pasa la aspiradora'),
    ...need('volume_up', 'sube el volumen', '音量を上げて'),
    ...need('volume_down', 'Mach die Musik leiser'),
    ...need(null, 'Bist du ein Mensch?', 'muchas gracias, hasta luego', '好きな動物は何ですか'),
    ...need(null, '¿cuál es la capital de Australia?', 'Wer hat das Telefon erfunden?'),
  ],
  organiser: [
    ...need('set_alarm', 'Weck mich morgen um sieben', '朝6時にアラームをセットして'),
    ...need('list_alarms', '¿qué alarmas tengo puestas?'),
    ...need('remove_alarm', 'Lösch den Wecker für morgen'),
    ...need('add_event', 'apunta una reunión con Marta el jueves', '金曜日に歯医者の予定を入れて'),
    ...need('find_events', 'Welche Termine habe ich heute?', '明日の予定は？'),
    ...need('add_to_list', 'añade tomates a la lista de la compra', '買い物リストに卵を追加して'),
    ...need('show_list', 'Was steht auf meiner Einkaufsliste?'),
    ...need('send_email', 'manda un correo a Luis diciendo que llego tarde', '田中さんにメールを送って'),
    ...need('check_inbox', 'Habe ich neue E-Mails?', '¿me ha escrito Ana?'),
    ...need(null, 'Warum ist der Himmel blau?', 'hola, ¿cómo te llamas?', 'こんにちは、元気？'),
    ...need(null, '¿cómo se hace una tortilla?', '日本で一番長い川は？'),
  ],
};
